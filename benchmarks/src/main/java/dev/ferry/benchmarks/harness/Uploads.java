package dev.ferry.benchmarks.harness;

import com.google.common.primitives.Ints;
import java.util.Arrays;
import java.util.Collections;
import java.util.stream.IntStream;

/** Uploads of {@link #BYTES} each, from places in one pinned buffer to places in a device's. */
public final class Uploads {
  /** The size of one upload. */
  public static final int BYTES = 1024;

  private final int[] from;
  private final int[] to;
  private final byte[] source;
  private final byte[] background;

  private Uploads(Rig rig, int[] from, int[] to) {
    this.from = from;
    this.to = to;
    source = rig.noise(Ints.max(from) + BYTES);
    background = rig.noise(Ints.max(to) + BYTES);
  }

  /** Returns uploads of which each starts, on both sides, where the one before it ended. */
  public static Uploads neighbouring(Rig rig, int count) {
    return new Uploads(rig, every(BYTES, count), every(BYTES, count));
  }

  /** Returns uploads that are in random order on both sides, with gaps of random sizes. */
  public static Uploads scattered(Rig rig, int count) {
    return new Uploads(rig, apart(rig, count), apart(rig, count));
  }

  private static int[] every(int step, int count) {
    return IntStream.range(0, count).map(i -> i * step).toArray();
  }

  /** With even gaps, all the uploads together would be one strided copy. */
  private static int[] apart(Rig rig, int count) {
    byte[] shifts = rig.noise(count);
    int[] offsets = new int[count];
    Arrays.setAll(offsets, i -> 3 * BYTES * i + Integer.BYTES * Byte.toUnsignedInt(shifts[i]));
    Collections.shuffle(Ints.asList(offsets));
    return offsets;
  }

  /** Returns how many there are. */
  public int count() {
    return from.length;
  }

  /** Returns the byte at which upload {@code i} starts in the source. */
  public long sourceOffset(int i) {
    return from[i];
  }

  /** Returns the byte at which upload {@code i} starts in the target. */
  public long targetOffset(int i) {
    return to[i];
  }

  /** Returns what the source holds. */
  public byte[] source() {
    return source;
  }

  /** Returns what the target holds at first. */
  public byte[] background() {
    return background;
  }

  /** Returns what the target holds afterwards, between the uploads too. */
  public byte[] expected() {
    byte[] expected = background.clone();
    for (int i = 0; i < from.length; i++) {
      System.arraycopy(source, from[i], expected, to[i], BYTES);
    }
    return expected;
  }
}
