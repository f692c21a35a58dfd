package dev.ferry.tck.rules;

import static dev.ferry.DataType.INT8;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.ferry.Priority;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.Driver;
import dev.ferry.spi.Marker;
import dev.ferry.spi.Memory;
import dev.ferry.tck.rig.Difference;
import dev.ferry.tck.rig.Rig;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;

/** The driver with no runtime above it, and the objects that a test made through it. */
final class Bench implements AutoCloseable {
  private final Driver driver;
  private final CommandQueue queue;
  private final Deque<Memory> memories = new ArrayDeque<>();

  Bench(Rig rig) {
    driver = rig.probe();
    queue = driver.newQueue("bench", Priority.NORMAL);
  }

  CommandQueue queue() {
    return queue;
  }

  Memory allocate(long byteSize) {
    memories.push(driver.allocate(byteSize));
    return memories.element();
  }

  Memory pinned(byte[] contents) {
    memories.push(driver.allocatePinned(contents.length));
    MemorySegment segment =
        memories
            .element()
            .segment()
            .orElseThrow(() -> new AssertionError("Pinned memory has no segment()"));
    segment.copyFrom(MemorySegment.ofArray(contents));
    return memories.element();
  }

  void write(byte[] bytes, Memory target, long byteOffset) {
    queue.copy(pinned(bytes), 0, target, byteOffset, bytes.length);
  }

  void assertHolds(byte[] expected, Memory source, long byteOffset) {
    Memory pinned = pinned(new byte[expected.length]);
    queue.copy(source, byteOffset, pinned, 0, expected.length);
    finish();
    Difference.assertNone(
        "the bytes from " + byteOffset + " of " + source,
        INT8,
        expected,
        pinned.segment().orElseThrow().asSlice(0, expected.length).toArray(JAVA_BYTE));
  }

  void finish() {
    try (Marker marker = queue.record()) {
      marker.await();
    }
  }

  @Override
  public void close() {
    finish();
    queue.close();
    memories.forEach(Memory::close);
  }
}
