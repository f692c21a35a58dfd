package dev.ferry.compiler;

import dev.ferry.compiler.c.Style;
import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.compiler.ir.Builder;
import dev.ferry.compiler.ir.Exit;
import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.ir.Input;
import dev.ferry.compiler.ir.Instruction;
import dev.ferry.compiler.ir.Program;
import dev.ferry.compiler.pass.Relocation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Launches with the same extents as one launch, in which each item runs their programs in turn.
 * That gives the same result only if no item depends on another, which the caller must see to.
 *
 * @param <A> what the caller knows an array by. Equal ones have the same elements and strides.
 */
public final class Fusion<A> {
  /** Arrays and scalars. With the few that the printer adds, they fit a kernel's parameters. */
  private static final int MAX_OPERANDS = 24;

  /** A longer item takes more time than its launch does. */
  private static final int MAX_SIZE = 500;

  /** Rusticl's exact floats take branches, and it needs many seconds to compile hundreds. */
  private static final int MAX_RUSTICL_SIZE = 100;

  /**
   * A CPU's driver makes vector code of a program alone, but seldom of a fusion. In a launch of
   * more steps than this, that loses more time than the launch costs.
   */
  private static final long MAX_RUNS_STEPS = 1 << 17;

  /** One of the programs, and the fusion's slot for each of its own. */
  private record Part(Program program, Map<ArraySlot, ArraySlot> slots, int firstWord) {}

  private final Style style;
  private final int maxSize;
  private final List<Part> parts = new ArrayList<>();
  private final List<A> arrays = new ArrayList<>();
  private final List<ArraySlot> slots = new ArrayList<>();
  private long[] words = new long[Input.LAUNCH_WORDS];
  private int operands;
  private int size;

  /** Starts with no launches, for a driver of this style. */
  public Fusion(Style style) {
    this.style = style;
    maxSize = style == Style.RUSTICL ? MAX_RUSTICL_SIZE : MAX_SIZE;
  }

  /** Returns whether a launch of so many items is short, cannot fail, and so may be a part. */
  public boolean suits(Program program, long items) {
    Function entry = program.entry();
    return entry.size() <= maxSize / 2
        && (style != Style.RUNS || items <= MAX_RUNS_STEPS / entry.size())
        && program.faults().isEmpty()
        && program.functions().isEmpty()
        && entry.localArrays().isEmpty()
        && !entry.hasLoops();
  }

  /** Returns whether each item touches only the element of an array at its own coordinates. */
  public static boolean isElementwise(Program program, ArraySlot array) {
    List<?> own = program.entry().parameters();
    return program.entry().instructions().stream()
        .allMatch(
            instruction ->
                switch (instruction) {
                  case Instruction.Load it -> !it.array().equals(array) || it.indices().equals(own);
                  case Instruction.Store it ->
                      !it.array().equals(array) || it.indices().equals(own);
                  case Instruction.AtomicAdd it -> !it.array().equals(array);
                  default -> true;
                });
  }

  /**
   * Adds a launch of a program that {@link #suits}, unless it has other axes or there is no room.
   * The first is always taken.
   */
  public boolean tryAdd(Program program, long[] ownWords, Map<ArraySlot, A> ownArrays) {
    int added = program.entry().inputs().size();
    for (Map.Entry<ArraySlot, A> array : ownArrays.entrySet()) {
      added += arrays.contains(array.getValue()) ? 0 : parametersOf(array.getKey());
    }
    if (!parts.isEmpty()
        && (operands + added > MAX_OPERANDS
            || size + program.entry().size() > maxSize
            || !hasSameAxes(program, ownWords))) {
      return false;
    }
    operands += added;
    size += program.entry().size();
    int firstWord = parts.isEmpty() ? 0 : words.length;
    words = Arrays.copyOf(words, firstWord + ownWords.length);
    System.arraycopy(ownWords, 0, words, firstWord, ownWords.length);
    Map<ArraySlot, ArraySlot> moved = new HashMap<>();
    ownArrays.forEach((slot, array) -> moved.put(slot, slotFor(array, slot, firstWord)));
    parts.add(new Part(program, moved, firstWord));
    return true;
  }

  /** Counts its address, and each stride that is not known to be 1. */
  private static int parametersOf(ArraySlot array) {
    return array.rank() + (array.unitAxis() < 0 ? 1 : 0);
  }

  private boolean hasSameAxes(Program program, long[] ownWords) {
    Program first = parts.getFirst().program();
    return program.rank() == first.rank()
        && program.fastAxis() == first.fastAxis()
        && Arrays.equals(words, 0, Input.LAUNCH_WORDS, ownWords, 0, Input.LAUNCH_WORDS);
  }

  private ArraySlot slotFor(A array, ArraySlot own, int firstWord) {
    if (!arrays.contains(array)) {
      int word = firstWord + own.firstWord();
      slots.add(
          new ArraySlot(slots.size(), own.element(), own.rank(), own.unitAxis(), word, false));
      arrays.add(array);
    }
    return slots.get(arrays.indexOf(array));
  }

  /** Returns the array for each slot of the {@link #program}, by its index. */
  public List<A> arrays() {
    return List.copyOf(arrays);
  }

  /** Returns the inputs of the launch: those of each part in turn. */
  public long[] words() {
    return words;
  }

  /** Returns a value that is equal for fusions that have the same {@link #program}. */
  public Object key() {
    return List.copyOf(parts);
  }

  /** Writes the program. */
  public Program program() {
    Program first = parts.getFirst().program();
    String name = "%s and %s more".formatted(first.name(), parts.size() - 1);
    Builder code = new Builder(name, Builder.typesOf(first.entry().parameters()));
    for (Part part : parts) {
      Relocation.append(
          part.program().entry(),
          code,
          part.slots()::get,
          input -> new Input(input.type(), part.firstWord() + input.index()));
    }
    code.end(new Exit.Return(List.of()));
    return new Program(code.finish(List.of()), first.fastAxis());
  }
}
