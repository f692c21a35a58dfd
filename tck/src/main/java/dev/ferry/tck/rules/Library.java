package dev.ferry.tck.rules;

import static dev.ferry.Access.READ_WRITE;
import static dev.ferry.DataType.INT8;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.ferry.DataType;
import dev.ferry.DeviceArray;
import dev.ferry.Priority;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.Marker;
import dev.ferry.spi.Memory;
import dev.ferry.tck.rig.Difference;
import dev.ferry.tck.rig.Rig;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** Stands in for another library: device memory of which Ferry knows nothing, and a queue. */
final class Library implements AutoCloseable {
  private final Rig rig;
  private final int byteSize;
  private final Memory memory;
  private final AtomicInteger releases = new AtomicInteger();

  /** What the memory should hold. */
  final byte[] shadow;

  /** Allocates noise, on the driver of a rig whose device is open and outlives this. */
  Library(Rig rig, int byteSize) {
    this.rig = rig;
    this.byteSize = byteSize;
    shadow = rig.bytes(byteSize);
    var _ = rig.device();
    memory = rig.probe().allocate(byteSize);
    try (Memory pinned = rig.probe().allocatePinned(byteSize)) {
      MemorySegment.copy(shadow, 0, pinned.segment().orElseThrow(), JAVA_BYTE, 0, byteSize);
      copy(pinned, memory);
    }
  }

  /** Returns the handles that the driver gives for it, or a null pointer if it has none. */
  List<Object> handles() {
    return memory.nativeHandles().isEmpty() ? List.of(0L) : memory.nativeHandles();
  }

  /** Has Ferry adopt some of it, at rank 1. */
  <T> DeviceArray<T> adopt(DataType<T> type, long byteOffset, long length) {
    return adopt(type, byteOffset, new long[] {length}, new long[] {1});
  }

  <T> DeviceArray<T> adopt(DataType<T> type, long byteOffset, long[] extents, long[] strides) {
    return rig.device()
        .adopt(handles().getFirst(), byteOffset, this::release, type, READ_WRITE, extents, strides);
  }

  void release() {
    releases.incrementAndGet();
  }

  int releases() {
    return releases.get();
  }

  /** Compares every byte with the shadow, with no help from Ferry. */
  void assertMatchesShadow() {
    try (Memory pinned = rig.probe().allocatePinned(byteSize)) {
      copy(memory, pinned);
      byte[] actual = pinned.segment().orElseThrow().asSlice(0, byteSize).toArray(JAVA_BYTE);
      Difference.assertNone("the other library's memory", INT8, shadow, actual);
    }
  }

  private void copy(Memory source, Memory target) {
    try (CommandQueue queue = rig.probe().newQueue("library", Priority.NORMAL)) {
      queue.copy(source, 0, target, 0, byteSize);
      try (Marker end = queue.record()) {
        end.await();
      }
    }
  }

  @Override
  public void close() {
    rig.probe().abandon();
    try {
      if (rig.device().failure().isEmpty()) {
        rig.device().synchronize();
      }
    } finally {
      memory.close();
    }
  }
}
