package dev.ferry.compiler.jvm;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static java.util.Collections.nCopies;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.compiler.ir.Builder;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Element;
import dev.ferry.compiler.ir.Exit;
import dev.ferry.compiler.ir.Fault;
import dev.ferry.compiler.ir.Input;
import dev.ferry.compiler.ir.Instruction;
import dev.ferry.compiler.ir.Program;
import dev.ferry.compiler.ir.Type;
import dev.ferry.compiler.ir.Value;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** A program under construction, with the arrays and the inputs of its one launch. */
final class Launch {
  static final MemorySegment MEMORY =
      MemorySegment.ofAddress(HostProgram.ORIGIN).reinterpret(Long.MAX_VALUE);

  record Named(String name) implements Fault {
    @Override
    public boolean isBadArgument() {
      return false;
    }

    @Override
    public Throwable exception(long[] values, Object[] captured) {
      return new IllegalStateException(name);
    }
  }

  final Builder code;
  final List<Value> item;
  final long[] words = new long[512];
  final long[] addresses = new long[Program.MAX_ARRAYS];
  private final List<MemorySegment> segments = new ArrayList<>();
  private int wordCount = Input.LAUNCH_WORDS;

  Launch(long... extents) {
    code = new Builder("test", nCopies(extents.length, Type.LONG));
    item = code.parameters();
    for (int axis = 0; axis < Input.LAUNCH_WORDS; axis++) {
      words[axis] = axis < extents.length ? extents[axis] : 1;
    }
  }

  static void assumeVectors() {
    assumeTrue(VectorApi.link() >= 32, "needs the Vector API, and vectors of 256 bits");
  }

  static Element elementOf(Type type) {
    return type == Type.BOOL ? Element.INT : Element.valueOf(type.name());
  }

  /** Returns a row-major array of zeros. */
  ArraySlot array(Element element, long... extents) {
    int rank = extents.length;
    ArraySlot array = new ArraySlot(segments.size(), element, rank, rank - 1, wordCount, false);
    long length = 1;
    for (int axis = rank - 1; axis >= 0; axis--) {
      words[wordCount + axis] = extents[axis];
      words[wordCount + rank + axis] = length;
      length *= extents[axis];
    }
    wordCount = array.endWord();
    segments.add(Arena.ofAuto().allocate(length * element.parts() * element.partBytes(), 64));
    addresses[array.index()] = segments.getLast().address() - HostProgram.ORIGIN;
    return array;
  }

  Value input(Constant value) {
    words[wordCount] = value.word();
    return new Input(value.type(), wordCount++);
  }

  MemorySegment segment(ArraySlot array) {
    return segments.get(array.index());
  }

  /** Returns the word of a part, counted from the array's start. */
  long get(ArraySlot array, long index) {
    return switch (array.element().partBytes()) {
      case 1 -> segment(array).getAtIndex(JAVA_BYTE, index);
      case 2 -> segment(array).getAtIndex(JAVA_SHORT, index);
      case 4 -> segment(array).getAtIndex(JAVA_INT, index);
      default -> segment(array).getAtIndex(JAVA_LONG, index);
    };
  }

  void set(ArraySlot array, long index, long word) {
    switch (array.element().partBytes()) {
      case 1 -> segment(array).setAtIndex(JAVA_BYTE, index, (byte) word);
      case 2 -> segment(array).setAtIndex(JAVA_SHORT, index, (short) word);
      case 4 -> segment(array).setAtIndex(JAVA_INT, index, (int) word);
      default -> segment(array).setAtIndex(JAVA_LONG, index, word);
    }
  }

  Value load(ArraySlot array, Value... indices) {
    return code.load(array, List.of(indices), 0);
  }

  void store(ArraySlot array, Value value, Value... indices) {
    code.add(new Instruction.Store(array, List.of(indices), 0, value));
  }

  Program finish() {
    return finish(item.size() - 1);
  }

  Program finish(int fastAxis) {
    code.end(new Exit.Return(List.of()));
    return new Program(code.finish(List.of()), fastAxis);
  }

  Sweep sweep(HostProgram host) {
    return host.sweep(words, addresses, 1, null);
  }

  /** Runs every tile, the last first, and returns the failure if there is one. */
  Sweep.Failure run(Program program) {
    return run(HostProgram.of(program, MEMORY));
  }

  Sweep.Failure run(HostProgram host) {
    Sweep sweep = sweep(host);
    for (long tile = sweep.tiles(); tile > 0; tile--) {
      sweep.run(tile - 1, tile);
    }
    return sweep.failure();
  }
}
