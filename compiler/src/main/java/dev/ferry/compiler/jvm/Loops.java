package dev.ferry.compiler.jvm;

/**
 * What a printed class extends: two loops around a program. A launch is seen as planes of rows of
 * columns, and the columns lie along its fast axis. One step runs a rectangle of items.
 */
abstract class Loops {
  /** The rows in one step, a power of two. */
  final int height;

  /** The columns in one step, a power of two. */
  final int width;

  Loops(int height, int width) {
    this.height = height;
    this.width = width;
  }

  /**
   * Runs a rectangle of whole steps, row by row. It returns false if it stopped at a step, which
   * the frame then names. A step of one item stops when it fails. A larger one stops, with nothing
   * written, when its items have to run one by one.
   */
  abstract boolean run(Frame frame, long plane, long row, int rows, long column, int columns);
}
