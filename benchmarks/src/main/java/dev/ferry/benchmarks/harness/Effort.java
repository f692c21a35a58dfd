package dev.ferry.benchmarks.harness;

/** How long a race runs. In a round, each contender has one turn. */
public enum Effort {
  /** Once, at small sizes, for the data alone. */
  CHECK(0, 0, 0),
  /** Enough for a first look. */
  QUICK(3, 5, 80),
  /** Enough to publish, with a fresh JVM for each row. */
  FULL(6, 15, 150);

  private final int warmUpRounds;
  private final int rounds;
  private final int turnMillis;

  Effort(int warmUpRounds, int rounds, int turnMillis) {
    this.warmUpRounds = warmUpRounds;
    this.rounds = rounds;
    this.turnMillis = turnMillis;
  }

  /** Returns the number of rounds that are run and ignored. */
  public int warmUpRounds() {
    return warmUpRounds;
  }

  /** Returns the number of rounds that count. */
  public int rounds() {
    return rounds;
  }

  /** Returns the least time for which a turn repeats its contender's work. */
  public int turnMillis() {
    return turnMillis;
  }
}
