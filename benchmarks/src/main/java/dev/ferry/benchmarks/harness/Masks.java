package dev.ferry.benchmarks.harness;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.util.function.IntConsumer;

/** A different mask for each launch of {@code y[i] ^= mask}, and what they all make of the data. */
public final class Masks {
  private final byte[] data;
  private int last;
  private int all;

  /** Starts from {@code items} random ints. */
  public Masks(Rig rig, int items) {
    data = rig.noise(items * Integer.BYTES);
  }

  /**
   * Returns a contender for a step whose masks are the same every time. {@code run} does as many
   * steps as it is told, and waits. Two steps undo each other, so the check makes their count odd.
   */
  public static Contender repeating(int steps, IntConsumer run, Runnable check) {
    long[] done = {0};
    IntConsumer counted = run.andThen(count -> done[0] += count);
    return new Contender(
        steps,
        () -> counted.accept(steps),
        () -> {
          counted.accept(done[0] % 2 == 0 ? 1 : 0);
          check.run();
        });
  }

  /** Returns the bytes of {@code y} before the first launch. */
  public byte[] data() {
    return data;
  }

  /** Returns the mask for the next launch. */
  public int next() {
    last = last * 1664525 + 1013904223;
    all ^= last;
    return last;
  }

  /** Returns the bytes of {@code y} after one launch with each mask so far. */
  public byte[] expected() {
    byte[] expected = data.clone();
    MemorySegment ints = MemorySegment.ofArray(expected);
    for (long at = 0; at < expected.length; at += Integer.BYTES) {
      ints.set(JAVA_INT_UNALIGNED, at, ints.get(JAVA_INT_UNALIGNED, at) ^ all);
    }
    return expected;
  }
}
