package dev.ferry.tck.rig;

import static dev.ferry.DataType.INT8;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.ferry.Priority;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.Driver;
import dev.ferry.spi.Marker;
import dev.ferry.spi.Memory;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;

/** The driver with no runtime above it, and the objects that a test made through it. */
public final class BareQueue implements AutoCloseable {
  private final Driver driver;
  private final CommandQueue queue;
  private final Deque<Memory> memories = new ArrayDeque<>();

  /** Makes a queue on the driver of {@code rig}. */
  public BareQueue(Rig rig) {
    driver = rig.probe();
    queue = driver.newQueue("bare", Priority.NORMAL);
  }

  /** Returns the queue itself. */
  public CommandQueue queue() {
    return queue;
  }

  /** Returns device memory that closes with this queue. */
  public Memory allocate(long byteSize) {
    memories.push(driver.allocate(byteSize));
    return memories.element();
  }

  /** Returns pinned memory that holds {@code contents}, and closes with this queue. */
  public Memory pinned(byte[] contents) {
    memories.push(driver.allocatePinned(contents.length));
    MemorySegment segment =
        memories
            .element()
            .segment()
            .orElseThrow(() -> new AssertionError("Pinned memory has no segment()"));
    segment.copyFrom(MemorySegment.ofArray(contents));
    return memories.element();
  }

  /** Queues an upload. */
  public void write(byte[] bytes, Memory target, long byteOffset) {
    queue.copy(pinned(bytes), 0, target, byteOffset, bytes.length);
  }

  /** Downloads a range, waits, and compares it. */
  public void assertHolds(byte[] expected, Memory source, long byteOffset) {
    Memory pinned = pinned(new byte[expected.length]);
    queue.copy(source, byteOffset, pinned, 0, expected.length);
    finish();
    assertPinnedHolds(expected, pinned, "the bytes from " + byteOffset + " of " + source);
  }

  /** Compares pinned memory, which {@code what} names, without waiting. */
  public static void assertPinnedHolds(byte[] expected, Memory pinned, String what) {
    byte[] actual = pinned.segment().orElseThrow().asSlice(0, expected.length).toArray(JAVA_BYTE);
    Difference.assertNone(what, INT8, expected, actual);
  }

  /** Waits for the commands so far. */
  public void finish() {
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
