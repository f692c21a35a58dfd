package dev.ferry.tck.report;

/** How much work a run does. */
public enum Size {
  /** Less data and fewer repeats, for simulators such as Oclgrind. */
  REDUCED,
  /** Everything but the tests that need gigabytes or run long. */
  DEFAULT,
  /** Every test, with more repeats. */
  THOROUGH
}
