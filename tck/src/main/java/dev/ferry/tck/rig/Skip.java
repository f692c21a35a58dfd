package dev.ferry.tck.rig;

import dev.ferry.tck.report.Outcome;

/** Ends a test that can give no verdict here. */
public final class Skip extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final Outcome outcome;

  private Skip(Outcome outcome, String reason) {
    super(reason);
    this.outcome = outcome;
  }

  /** The device lacks something optional. */
  public static Skip notApplicable(String reason) {
    return new Skip(Outcome.NOT_APPLICABLE, reason);
  }

  /** The test's surroundings do not allow it. */
  public static Skip notRun(String reason) {
    return new Skip(Outcome.NOT_RUN, reason);
  }

  /** Returns how to report the test. */
  public Outcome outcome() {
    return outcome;
  }
}
