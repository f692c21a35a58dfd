package dev.ferry.tck.toy;

import dev.ferry.spi.Memory;
import java.lang.foreign.MemorySegment;

/**
 * A contiguous copy, as a command.
 *
 * @param source the memory that is read
 * @param from where in it
 * @param target the memory that is written
 * @param to where in it
 * @param byteSize how much
 */
public record Copy(Memory source, long from, Memory target, long to, long byteSize)
    implements Runnable {
  public Copy at(long otherFrom, long otherTo) {
    return new Copy(source, otherFrom, target, otherTo, byteSize);
  }

  public Copy sized(long otherSize) {
    return new Copy(source, from, target, to, otherSize);
  }

  @Override
  public void run() {
    MemorySegment.copy(ToyMemory.bytesOf(source), from, ToyMemory.bytesOf(target), to, byteSize);
  }
}
