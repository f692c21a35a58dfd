package dev.ferry.tck.report;

/** How a test ended. */
public enum Outcome {
  /** The device kept the rule. */
  PASSED,
  /** The device broke the rule, or hung. */
  FAILED,
  /** The device lacks something optional that the test needs. */
  NOT_APPLICABLE,
  /** Nothing is known. */
  NOT_RUN
}
