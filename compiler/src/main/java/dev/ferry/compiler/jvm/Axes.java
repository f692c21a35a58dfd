package dev.ferry.compiler.jvm;

import dev.ferry.compiler.ir.Program;

/** Which axis of a launch each loop runs along. One that is beyond its rank has one item. */
record Axes(int plane, int row, int column) {
  static Axes of(Program program) {
    int fast = program.fastAxis();
    return switch (program.rank()) {
      case 1 -> new Axes(2, 1, 0);
      case 2 -> new Axes(2, 1 - fast, fast);
      default -> new Axes(fast == 0 ? 1 : 0, fast == 2 ? 1 : 2, fast);
    };
  }
}
