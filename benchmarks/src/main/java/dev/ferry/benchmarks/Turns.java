package dev.ferry.benchmarks;

import dev.ferry.benchmarks.harness.Contender;
import dev.ferry.benchmarks.harness.Effort;
import dev.ferry.benchmarks.harness.Rig;
import dev.ferry.benchmarks.harness.Row;
import dev.ferry.benchmarks.harness.Row.Race;
import dev.ferry.benchmarks.rows.Rows;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * The JMH benchmark of any race. Its contenders take turns, one an iteration, so that a machine
 * that speeds up or slows down does so for all of them. Read it by iteration, as {@link Timing}
 * does: JMH's own summary would mix the contenders.
 */
@State(Scope.Thread)
public class Turns {
  /** The device. */
  @Param("cpu")
  public String selector = "";

  /** The race. */
  @Param("device-copy")
  public String row = "";

  private @Nullable Rig rig;
  private List<Contender> contenders = List.of();
  private int turn = -1;

  /** What a turn got done, which JMH turns into a time for one operation. */
  @State(Scope.Thread)
  @AuxCounters(AuxCounters.Type.OPERATIONS)
  public static class Done {
    /** The operations in this iteration. */
    public long operations;

    /** Starts an iteration. */
    @Setup(Level.Iteration)
    public void reset() {
      operations = 0;
    }
  }

  /** Opens the device and sets up the contenders. */
  @Setup(Level.Trial)
  public void open() {
    Rig opened = new Rig(selector, Effort.FULL);
    try {
      for (Row candidate : Rows.on(opened.device().info().backend())) {
        if (candidate instanceof Race race && race.id().equals(row)) {
          contenders = race.contenders().apply(opened);
        }
      }
      rig = opened;
    } finally {
      if (rig == null) {
        opened.close();
      }
    }
  }

  /** Passes to the next contender. */
  @Setup(Level.Iteration)
  public void nextTurn() {
    turn = (turn + 1) % contenders.size();
  }

  /** Does the current contender's work once. */
  @Benchmark
  public void work(Done done) {
    Contender contender = contenders.get(turn);
    contender.work().run();
    done.operations += contender.operations();
  }

  /** Checks every contender's data. */
  @TearDown(Level.Trial)
  public void close() {
    try (Rig _ = rig) {
      contenders.forEach(contender -> contender.check().run());
    }
  }
}
