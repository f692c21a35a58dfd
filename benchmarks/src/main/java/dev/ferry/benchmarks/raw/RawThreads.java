package dev.ferry.benchmarks.raw;

import dev.ferry.benchmarks.harness.Rig;
import dev.ferry.benchmarks.harness.Sweeper;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Phaser;
import java.util.stream.IntStream;

/** Two ways to run a loop over Java arrays on every processor. */
public enum RawThreads {
  /** Each thread keeps one part, and so its cache, and they meet after each sweep. */
  TEAM {
    @Override
    public Sweeper sweeper(Rig rig, int count, Loop loop, MemorySegment target) {
      ExecutorService others =
          rig.own(Executors.newCachedThreadPool(Thread.ofPlatform().daemon().factory()));
      return new Sweeper(
          weights -> {
            Phaser swept = new Phaser(THREADS);
            for (int thread = THREADS - 1; thread >= 0; thread--) {
              int part = thread;
              Runnable member =
                  () -> {
                    try {
                      for (float a : weights) {
                        runPart(loop, a, count, part, THREADS);
                        swept.arriveAndAwaitAdvance();
                      }
                    } finally {
                      swept.forceTermination();
                    }
                  };
              if (part == 0) {
                member.run();
              } else {
                others.execute(member);
              }
            }
          },
          () -> target);
    }
  },

  /** A parallel stream, whose threads take parts from each other. */
  STREAM {
    @Override
    public Sweeper sweeper(Rig rig, int count, Loop loop, MemorySegment target) {
      int parts = 4 * THREADS;
      return new Sweeper(
          weights -> {
            for (float a : weights) {
              IntStream.range(0, parts)
                  .parallel()
                  .forEach(part -> runPart(loop, a, count, part, parts));
            }
          },
          () -> target);
    }
  };

  private static final int THREADS = Runtime.getRuntime().availableProcessors();

  /** A part of a sweep. */
  @FunctionalInterface
  public interface Loop {
    /** Runs the rounds {@code [from, to)}. */
    void run(float a, int from, int to);
  }

  /** Returns a sweeper that shares out {@code count} rounds, which write {@code target}. */
  public abstract Sweeper sweeper(Rig rig, int count, Loop loop, MemorySegment target);

  private static void runPart(Loop loop, float a, long count, int part, int parts) {
    loop.run(a, (int) (count * part / parts), (int) (count * (part + 1) / parts));
  }
}
