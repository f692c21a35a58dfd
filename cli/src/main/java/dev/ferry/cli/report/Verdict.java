package dev.ferry.cli.report;

/** What a run of the kit says about one backend. */
public enum Verdict {
  /** Every rule was run, and none failed. */
  CONFORMANT("conformant"),
  /** Nothing failed, but only some rules were asked for. */
  PARTIAL("passed the chosen rules; a partial run does not show conformance"),
  /** A test failed, or the JVM did. */
  FAILED("NOT CONFORMANT"),
  /** Nothing failed, but the run did not finish or ran no test. */
  INCOMPLETE("NOT CONFORMANT: incomplete"),
  /** There was no device to test. */
  ABSENT("NOT CONFORMANT: absent");

  private final String words;

  Verdict(String words) {
    this.words = words;
  }

  /** Returns whether everything that was asked for held. */
  public boolean isSuccess() {
    return this == CONFORMANT || this == PARTIAL;
  }

  String words() {
    return words;
  }
}
