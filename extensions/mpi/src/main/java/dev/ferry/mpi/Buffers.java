package dev.ferry.mpi;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The host memory that MPI sees. It belongs to the world and to no device, so closing an array or a
 * device cannot free it under a message.
 */
final class Buffers {
  private static final int PAGE_BYTES = 4096;

  /** Buffers up to 2 to this power are rounded up to a power of two, and kept for reuse. */
  private static final int LARGEST_KEPT = 26;

  private static final int KEPT_OF_EACH_SIZE = 2;

  /** At least the bytes that were asked for, holding anything. */
  final class Buffer implements AutoCloseable {
    private final Arena arena = Arena.ofShared();
    private final MemorySegment bytes;

    private Buffer(long byteSize) {
      bytes = arena.allocate(byteSize, PAGE_BYTES);
    }

    MemorySegment slice(long offset, long byteSize) {
      return bytes.asSlice(offset, byteSize);
    }

    /** Keeps these bytes from ever being reused or freed. */
    void forget() {
      synchronized (Buffers.this) {
        all.remove(this);
      }
    }

    @Override
    public void close() {
      takeBack(this);
    }
  }

  private final List<ArrayDeque<Buffer>> spare =
      Stream.generate(ArrayDeque<Buffer>::new).limit(LARGEST_KEPT + 1).toList();
  private final Set<Buffer> all = new HashSet<>();

  synchronized Buffer take(long byteSize) {
    int power = powerFor(byteSize);
    Buffer buffer = power <= LARGEST_KEPT ? spare.get(power).pollLast() : null;
    if (buffer == null) {
      buffer = new Buffer(power <= LARGEST_KEPT ? 1L << power : byteSize);
      all.add(buffer);
    }
    return buffer;
  }

  private synchronized void takeBack(Buffer buffer) {
    int power = powerFor(buffer.bytes.byteSize());
    if (power <= LARGEST_KEPT && spare.get(power).size() < KEPT_OF_EACH_SIZE) {
      spare.get(power).addLast(buffer);
    } else if (all.remove(buffer)) {
      buffer.arena.close();
    }
  }

  /** Returns the size of all buffers, the spare ones too. */
  synchronized long byteSize() {
    return all.stream().mapToLong(buffer -> buffer.bytes.byteSize()).sum();
  }

  /** Frees every buffer. The transport must be done with them. */
  synchronized void close() {
    all.forEach(buffer -> buffer.arena.close());
    all.clear();
    spare.forEach(ArrayDeque::clear);
  }

  private static int powerFor(long byteSize) {
    return Long.SIZE - Long.numberOfLeadingZeros(Math.max(byteSize, PAGE_BYTES) - 1);
  }
}
