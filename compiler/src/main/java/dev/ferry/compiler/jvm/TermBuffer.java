package dev.ferry.compiler.jvm;

import static dev.ferry.compiler.jvm.ExactAdder.BLOCK;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.compiler.ir.Element;
import dev.ferry.compiler.ir.Input;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;

/**
 * Where one thread's tiles store the terms of a sum, which are added whenever it is full. A term is
 * thus computed as any other item is, in vectors too.
 */
final class TermBuffer implements AutoCloseable {
  /** So many blocks cannot overflow a word of an {@link ExactAdder}. */
  private static final int BLOCKS_BETWEEN_MOVES = (1 << 29) / BLOCK;

  /** Used ones are still in the cache. There are as many as have ever been in use together. */
  private static final Deque<Room> SPARE = new ConcurrentLinkedDeque<>();

  private static final class Room {
    final MemorySegment stored = Arena.ofAuto().allocate((long) BLOCK * Long.BYTES, 64);
    final double[] block = new double[BLOCK];
    final ExactAdder adder = new ExactAdder();
  }

  private final Room room = SPARE.poll() instanceof Room spare ? spare : new Room();
  private final ArraySlot terms;
  private final long[] words;
  private final long[] addresses;
  private final MemorySegment total;
  private int count;
  private int blocks;

  /** The total lies at the address of {@code terms}. The two arrays are the thread's, to change. */
  TermBuffer(ArraySlot terms, long[] words, long[] addresses, MemorySegment memory) {
    this.terms = terms;
    this.words = words;
    this.addresses = addresses;
    total = memory.asSlice(addresses[terms.index()], room.adder.byteSize());
  }

  /**
   * Lays the array of terms so that those of the next tile, a block at most, fall in the buffer.
   */
  void expect(long row, int rows, long column, int columns) {
    if (count + rows * columns > BLOCK) {
      addStored();
    }
    long first = count - row * columns - column;
    addresses[terms.index()] = room.stored.address() - HostProgram.ORIGIN + first * Long.BYTES;
    words[((Input) terms.stride(0)).index()] = columns;
    count += rows * columns;
  }

  private void addStored() {
    if (terms.element() == Element.LONG) {
      addIntegers();
    } else {
      MemorySegment.copy(room.stored, JAVA_DOUBLE, 0, room.block, 0, count);
      room.adder.addAll(room.block, count);
    }
    count = 0;
    if (++blocks == BLOCKS_BETWEEN_MOVES) {
      blocks = 0;
      room.adder.moveTo(total);
    }
  }

  /** The sums of their halves are short enough for doubles. */
  private void addIntegers() {
    long low = 0;
    long high = 0;
    for (int i = 0; i < count; i++) {
      long term = room.stored.getAtIndex(JAVA_LONG, i);
      low += term & 0xffff_ffffL;
      high += term >> Integer.SIZE;
    }
    room.adder.add((double) low);
    room.adder.add((double) high * 0x1p32);
  }

  @Override
  public void close() {
    addStored();
    room.adder.moveTo(total);
    SPARE.push(room);
  }
}
