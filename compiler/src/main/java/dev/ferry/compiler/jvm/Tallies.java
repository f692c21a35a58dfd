package dev.ferry.compiler.jvm;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.compiler.ir.Element;
import dev.ferry.compiler.ir.Instruction;
import dev.ferry.compiler.ir.Program;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/**
 * One thread's own copies, from zero, of the small arrays that a program only adds to. Threads that
 * shared the bins of a histogram would spend their time passing its cache lines around.
 */
final class Tallies implements AutoCloseable {
  private static final long MAX_BYTES = 256 << 10;

  private record Tally(Element element, MemorySegment copy, MemorySegment original) {}

  private final Arena arena = Arena.ofConfined();
  private final List<Tally> tallies = new ArrayList<>();
  private final long[] addresses;

  /** Copies those that so many items are likely to add to again and again. */
  Tallies(HostProgram host, long[] words, long[] originals, long items) {
    addresses = originals.clone();
    for (ArraySlot array : host.onlyAddedTo) {
      Span span = Span.of(array, words, originals);
      boolean isWorthIt = span.byteSize() <= Math.min(items, MAX_BYTES);
      for (ArraySlot other : host.program.accesses().all()) {
        isWorthIt &=
            other.index() == array.index() || !span.overlaps(Span.of(other, words, originals));
      }
      if (isWorthIt) {
        MemorySegment copy = arena.allocate(span.byteSize(), Long.BYTES);
        addresses[array.index()] = copy.address() - HostProgram.ORIGIN;
        tallies.add(
            new Tally(array.element(), copy, host.memory.asSlice(span.start(), span.byteSize())));
      }
    }
  }

  static List<ArraySlot> onlyAddedTo(Program program) {
    List<ArraySlot> added = new ArrayList<>();
    List<Instruction> instructions = program.entry().instructions();
    for (Instruction instruction : instructions) {
      if (instruction instanceof Instruction.AtomicAdd add
          && !add.array().isWorkspace()
          && !added.contains(add.array())) {
        added.add(add.array());
      }
    }
    for (Instruction instruction : instructions) {
      if (instruction instanceof Instruction.Load load) {
        added.remove(load.array());
      } else if (instruction instanceof Instruction.Store store) {
        added.remove(store.array());
      }
    }
    return added;
  }

  /** Returns the arrays' addresses, with those of the copies in place of their originals'. */
  long[] addresses() {
    return addresses;
  }

  /**
   * Adds the copies to their originals. The gaps of a strided one are 0, so they are left alone.
   */
  @Override
  public void close() {
    try (arena) {
      for (Tally tally : tallies) {
        for (long at = 0; at < tally.copy().byteSize(); at += tally.element().partBytes()) {
          boolean isInt = tally.element() == Element.INT;
          long sum = isInt ? tally.copy().get(JAVA_INT, at) : tally.copy().get(JAVA_LONG, at);
          if (sum != 0 && isInt) {
            JAVA_INT.varHandle().getAndAdd(tally.original(), at, (int) sum);
          } else if (sum != 0) {
            JAVA_LONG.varHandle().getAndAdd(tally.original(), at, sum);
          }
        }
      }
    }
  }
}
