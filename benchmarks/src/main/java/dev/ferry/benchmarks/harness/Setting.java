package dev.ferry.benchmarks.harness;

/**
 * How rows are run.
 *
 * @param effort how long, and at what size
 * @param hasAparapi whether Aparapi is on the class path that rows get
 */
public record Setting(Effort effort, boolean hasAparapi) {
  /** Returns whether times are reported. */
  public boolean timed() {
    return effort != Effort.CHECK;
  }
}
