package dev.ferry.runtime.host;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ferry.runtime.plan.CopyPlan;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** Copies and fills against loops that move one byte at a time. */
class HostCopyTest {
  private static final int[] RUNS = {1, 1, 2, 3, 4, 4, 8, 8, 12, 16, 16, 24, 100};

  @Property(tries = 1500, shrinking = ShrinkingMode.OFF)
  void smallCopies(@ForAll Random random) {
    checkCopy(random, plan(random, RUNS[random.nextInt(RUNS.length)], 2_000));
  }

  @Property(tries = 120, shrinking = ShrinkingMode.OFF)
  void copiesOfManyTiles(@ForAll Random random) {
    int run = RUNS[random.nextInt(RUNS.length)];
    checkCopy(random, plan(random, run, 1_500_000 / run));
  }

  @Property(tries = 20, shrinking = ShrinkingMode.OFF)
  void runsLongerThanATile(@ForAll Random random) {
    checkCopy(random, plan(random, Tiling.TILE_BYTES + random.nextInt(1 << 20), 4));
  }

  @Property(tries = 60, shrinking = ShrinkingMode.OFF)
  void channelsToPlanesAndBack(@ForAll Random random) {
    long width = 1L << random.nextInt(5);
    long channels = 2 + random.nextInt(4);
    long pixels = 1 + random.nextInt((int) (400_000 / width));
    CopyPlan planes = planes(random, width, channels, pixels);
    checkCopy(random, planes);
    checkCopy(random, planes.reversed());
  }

  @Example
  void bytesTurnAtEveryRemainderOfABlockAndATile() {
    Random random = new Random(1);
    for (long channels = 2; channels <= 9; channels++) {
      long tile = Tiling.TILE_BYTES / channels;
      for (long pixels :
          LongStream.range(0, 30).map(i -> i < 10 ? 2048 + i : tile + i - 10).toArray()) {
        CopyPlan planes = planes(random, 1, channels, pixels);
        checkCopy(random, planes);
        checkCopy(random, planes.reversed());
      }
    }
  }

  @Example
  void transposesInLargeTiles() {
    Random random = new Random(2);
    for (long width : new long[] {1, 4, 8, 16}) {
      checkCopy(random, planes(random, width, 1031, (16 << 20) / width / 1031 + 3));
    }
  }

  private static CopyPlan planes(Random random, long width, long channels, long pixels) {
    return CopyPlan.of(
        random.nextInt(9),
        random.nextInt(9),
        width,
        new long[] {channels, pixels},
        new long[] {width, channels * width},
        new long[] {pixels * width, width});
  }

  @Property(tries = 400, shrinking = ShrinkingMode.OFF)
  void fills(@ForAll Random random) {
    byte[] pattern = new byte[1 + random.nextInt(16)];
    if (random.nextInt(4) > 0) {
      random.nextBytes(pattern);
    }
    int run = pattern.length * (1 + random.nextInt(1 << random.nextInt(17)));
    CopyPlan plan = plan(random, run, Math.max(2, (1 << random.nextInt(22)) / run));
    try (Arena confined = Arena.ofConfined()) {
      MemorySegment target = noise(random, plan.targetOffset() + plan.targetSpan(), confined);
      byte[] expected = target.toArray(JAVA_BYTE);
      plan.forEachRun(
          (from, to) -> {
            for (int i = 0; i < plan.runBytes(); i++) {
              expected[(int) to + i] = pattern[i % pattern.length];
            }
          });
      HostFill.fill(target, plan, pattern);
      assertEquals(-1, target.mismatch(MemorySegment.ofArray(expected)), plan::toString);
    }
  }

  @Example
  void closedMemoryThrows() {
    Arena arena = Arena.ofShared();
    MemorySegment closed = arena.allocate(4 << 20);
    arena.close();
    MemorySegment open = MemorySegment.ofArray(new byte[4 << 20]);
    CopyPlan plan = CopyPlan.contiguous(0, 0, 4 << 20);
    assertThrows(IllegalStateException.class, () -> HostCopy.copy(closed, open, plan));
    assertThrows(IllegalStateException.class, () -> HostCopy.copy(open, closed, plan));
  }

  private static void checkCopy(Random random, CopyPlan plan) {
    try (Arena confined = Arena.ofConfined()) {
      MemorySegment source = noise(random, plan.sourceOffset() + plan.sourceSpan(), confined);
      MemorySegment target = noise(random, plan.targetOffset() + plan.targetSpan(), confined);
      byte[] given = source.toArray(JAVA_BYTE);
      byte[] expected = target.toArray(JAVA_BYTE);
      plan.forEachRun(
          (from, to) -> {
            for (int i = 0; i < plan.runBytes(); i++) {
              expected[(int) to + i] = given[(int) from + i];
            }
          });
      HostCopy.copy(random.nextBoolean() ? source.asReadOnly() : source, target, plan);
      assertEquals(-1, target.mismatch(MemorySegment.ofArray(expected)), plan::toString);
    }
  }

  /** Up to eight axes with about {@code runs} runs, laid out in any order on each side. */
  private static CopyPlan plan(Random random, int run, int runs) {
    long[] extents = new long[random.nextInt(4) == 0 ? random.nextInt(9) : 2 + random.nextInt(2)];
    double left = runs;
    for (int a = 0; a < extents.length; a++) {
      double share = a == extents.length - 1 ? 1 : 2 * random.nextDouble() / (extents.length - a);
      extents[a] = Math.max(1, (long) Math.pow(left, share));
      left /= extents[a];
    }
    return CopyPlan.of(
        random.nextInt(20),
        random.nextInt(20),
        run,
        extents,
        strides(random, run, extents),
        strides(random, run, extents));
  }

  private static long[] strides(Random random, int run, long[] extents) {
    List<Integer> order = new ArrayList<>(IntStream.range(0, extents.length).boxed().toList());
    Collections.shuffle(order, random);
    long[] strides = new long[extents.length];
    long stride = random.nextInt(4) == 0 ? run * 2L : run;
    for (int axis : order) {
      strides[axis] = stride;
      stride = stride * extents[axis] + (random.nextBoolean() ? 0 : random.nextInt(7));
    }
    return strides;
  }

  /** Any kind of segment, at any alignment, and sometimes with no byte to spare at its end. */
  private static MemorySegment noise(Random random, long byteSize, Arena confined) {
    byte[] bytes = new byte[(int) byteSize + random.nextInt(2) * 24];
    long state = random.nextLong();
    for (int i = 0; i < bytes.length; i++) {
      state = state * 6364136223846793005L + 1;
      bytes[i] = (byte) (state >>> 56);
    }
    int room = bytes.length + 16;
    MemorySegment whole =
        switch (random.nextInt(6)) {
          case 0 -> MemorySegment.ofArray(new byte[room]);
          case 1 -> MemorySegment.ofArray(new float[room / 4]);
          case 2 -> MemorySegment.ofArray(new double[room / 8]);
          case 3 -> confined.allocate(room);
          default -> Arena.ofAuto().allocate(room);
        };
    return whole.asSlice(random.nextInt(8), bytes.length).copyFrom(MemorySegment.ofArray(bytes));
  }
}
