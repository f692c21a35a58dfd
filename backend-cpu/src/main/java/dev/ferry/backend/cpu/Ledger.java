package dev.ferry.backend.cpu;

import dev.ferry.DeviceOutOfMemoryException;
import java.util.function.LongUnaryOperator;

/**
 * Counts the memory that cpu devices hold. An operating system promises more than it has and kills
 * a process that then uses it, so a shortage has to be found here (MEM-2).
 */
final class Ledger {
  /** The one that every device in this JVM shares. */
  static final Ledger HOST = new Ledger(HostMemory.capacity(), HostMemory::room);

  /** Asking the system costs as much as touching a few pages, so small requests share an answer. */
  private static final long BYTES_AN_ANSWER = 16 << 20;

  private final long capacity;
  private final LongUnaryOperator room;
  private long held;
  private long granted;

  /** {@code room} maps the bytes held to the further bytes that the system could back now. */
  Ledger(long capacity, LongUnaryOperator room) {
    this.capacity = capacity;
    this.room = room;
  }

  long capacity() {
    return capacity;
  }

  synchronized long freeBytes() {
    return Math.clamp(room.applyAsLong(held), 0, capacity - held);
  }

  synchronized void take(long byteSize) {
    if (byteSize > granted) {
      long free = freeBytes();
      if (byteSize > free) {
        throw new DeviceOutOfMemoryException(
            "The host has room for %s more bytes, not %s; cpu devices hold %s of their %s"
                .formatted(free, byteSize, held, capacity));
      }
      granted = Math.min(free, byteSize + BYTES_AN_ANSWER);
    }
    granted -= byteSize;
    held += byteSize;
  }

  synchronized void giveBack(long byteSize) {
    held -= byteSize;
  }
}
