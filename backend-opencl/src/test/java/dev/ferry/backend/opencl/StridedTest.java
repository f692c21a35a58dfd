package dev.ferry.backend.opencl;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferry.spi.Memory;
import dev.ferry.spi.Region;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Rect calls and built-in kernels against a plain model, in the forms for a CPU and for a GPU. */
class StridedTest {
  enum Form {
    NATIVE,
    NATIVE_IN_SLABS,
    CPU,
    GPU,
    GPU_IN_SMALL_LAUNCHES;

    Rig open() {
      return switch (this) {
        case NATIVE -> new Rig();
        case NATIVE_IN_SLABS -> new Rig().crowded();
        case CPU -> new Rig(new Tuning(false, 256, 16, 1 << 30));
        case GPU -> new Rig(Tuning.GPU);
        case GPU_IN_SMALL_LAUNCHES -> new Rig(new Tuning(false, 1, 64, 512));
      };
    }
  }

  /** A region that has no memory yet. */
  private record Shape(long offset, long run, long[] extents, long[] strides, int byteSize) {
    Region in(Memory memory) {
      return new Region(memory, offset, run, extents, strides);
    }

    int[] runStarts() {
      LongStream starts = LongStream.of(offset);
      for (int axis = 0; axis < extents.length; axis++) {
        long extent = extents[axis];
        long stride = strides[axis];
        starts = starts.flatMap(start -> LongStream.range(0, extent).map(i -> start + i * stride));
      }
      return starts.mapToInt(Math::toIntExact).toArray();
    }
  }

  @ParameterizedTest
  @EnumSource
  void copiesAndFillsMatchTheModel(Form form) {
    try (Rig rig = form.open()) {
      Random random = rig.random;
      for (int round = 0; round < 120; round++) {
        int word = 1 << random.nextInt(5);
        long[] extents = extents(random, 1 + round % 8);
        long run =
            word * (random.nextBoolean() ? 1 : random.nextInt(1, extents.length == 1 ? 40 : 4));
        List<Integer> axes = new ArrayList<>(IntStream.range(0, extents.length).boxed().toList());
        Shape target = shape(random, word, run, extents, axes);
        Collections.shuffle(axes, random);
        Shape source = shape(random, word, run, extents, axes);
        boolean pinnedSource = round % 5 == 3;
        boolean pinnedTarget = round % 5 == 4;
        byte[] from = rig.noise(source.byteSize);
        byte[] to = rig.noise(target.byteSize);
        Region sourceRegion = source.in(pinnedSource ? rig.pinned(from) : rig.device(from));
        Region targetRegion = target.in(pinnedTarget ? rig.pinned(to) : rig.device(to));
        String what = sourceRegion + " to " + targetRegion;

        if (rig.queue.tryCopy(sourceRegion, targetRegion)) {
          move(source, from, target, to);
        } else {
          assertTrue(pinnedSource || pinnedTarget, "declined on the device: " + what);
        }
        assertArrayEquals(to, rig.read(targetRegion.memory(), 0, to.length), what);

        if (!pinnedTarget) {
          byte[] pattern = rig.noise(Math.max(1, word >> random.nextInt(2)));
          assertTrue(rig.queue.tryFill(targetRegion, pattern));
          for (int start : target.runStarts()) {
            for (int i = 0; i < run; i++) {
              to[start + i] = pattern[i % pattern.length];
            }
          }
          assertArrayEquals(to, rig.read(targetRegion.memory(), 0, to.length), "fill " + what);
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void transposesEveryWordSizeWithPartialTiles(Form form) {
    try (Rig rig = form.open()) {
      for (int word = 1; word <= 16; word *= 2) {
        long[] extents = {35, 2, 67};
        Shape target = shape(rig.random, word, word, extents, List.of(0, 1, 2));
        Shape source = shape(rig.random, word, word, extents, List.of(2, 1, 0));
        byte[] from = rig.noise(source.byteSize);
        byte[] to = rig.noise(target.byteSize);
        Region sourceRegion = source.in(rig.device(from));
        Region targetRegion = target.in(rig.device(to));
        assertTrue(new Walk(sourceRegion, targetRegion).transposes());
        assertTrue(rig.queue.tryCopy(sourceRegion, targetRegion));
        move(source, from, target, to);
        assertArrayEquals(to, rig.read(targetRegion.memory(), 0, to.length), "word " + word);
      }
    }
  }

  @Test
  void copiesWithinOneBufferAtUnequalPitches() {
    try (Rig rig = new Rig()) {
      byte[] bytes = rig.noise(8192);
      Memory memory = rig.device(bytes);
      Shape source = new Shape(3, 600, new long[] {3}, new long[] {700}, 0);
      Shape target = new Shape(4099, 600, new long[] {3}, new long[] {1001}, 0);
      assertTrue(rig.queue.tryCopy(source.in(memory), target.in(memory)));
      move(source, bytes, target, bytes);
      assertArrayEquals(bytes, rig.read(memory, 0, bytes.length));
    }
  }

  @Test
  void aRectCallGetsNoPitchOrOriginBeyond31Bits() {
    try (Rig rig = new Rig()) {
      long[] extents = {2, 2};
      long[] strides = {4, 2};
      Region near = new Region(rig.device(8), 0, 1, extents, strides);
      Memory other = rig.device(8);
      assertTrue(RectCopy.of(near, new Region(other, 1L << 32, 1, extents, strides)).isPresent());
      assertTrue(RectCopy.of(near, new Region(other, 1L << 33, 1, extents, strides)).isEmpty());
      long[] wide = {1L << 31, 2};
      assertTrue(RectCopy.of(near, new Region(other, 0, 1, extents, wide)).isEmpty());
    }
  }

  @Test
  void leavesShortRowsOfMappedMemoryToTheRuntime() {
    try (Rig rig = new Rig(Tuning.GPU)) {
      Shape everySecond = new Shape(0, 4, new long[] {1000}, new long[] {8}, 8000);
      assertFalse(
          rig.queue.tryCopy(
              everySecond.in(rig.device(8000)), everySecond.in(rig.pinned(new byte[8000]))));
    }
  }

  @ParameterizedTest
  @EnumSource
  @EnabledIfSystemProperty(named = "ferry.tck.thorough", matches = "true")
  void stridesPastFourGibibytes(Form form) {
    long byteSize = 5L << 30;
    assumeTrue(
        Installed.hardware().info(0).maxAllocationBytes() >= byteSize,
        "the device has no array of 5 GiB");
    try (Rig rig = form.open()) {
      long stride = byteSize / 20;
      byte[] bytes = rig.noise(20 * 20);
      long[] extents = {20, 20};
      Region packed = new Region(rig.device(bytes), 0, 1, extents, new long[] {1, 20});
      Region spread = new Region(rig.device(byteSize), 7, 1, extents, new long[] {stride, 1});
      assertTrue(rig.queue.tryCopy(packed, spread));
      for (int row = 0; row < 20; row++) {
        assertEquals(bytes[row + 19 * 20], rig.read(spread.memory(), 7 + row * stride + 19, 1)[0]);
      }
    }
  }

  private static long[] extents(Random random, int rank) {
    int bound = rank == 1 ? 400 : rank == 2 ? 40 : rank <= 4 ? 6 : 3;
    return random.longs(rank, 2, bound).toArray();
  }

  /** Lays out {@code axes}, outermost first, with random gaps. */
  private static Shape shape(
      Random random, int word, long run, long[] extents, List<Integer> axes) {
    long[] strides = new long[extents.length];
    long size = run;
    for (int axis : axes.reversed()) {
      strides[axis] = size + (long) word * random.nextInt(3) * random.nextInt(2);
      size = strides[axis] * extents[axis];
    }
    long offset = (long) word * random.nextInt(4) * random.nextInt(2);
    long end = offset + run;
    for (int axis = 0; axis < extents.length; axis++) {
      end += (extents[axis] - 1) * strides[axis];
    }
    return new Shape(offset, run, extents, strides, (int) end + 5 * random.nextInt(2));
  }

  private static void move(Shape source, byte[] from, Shape target, byte[] to) {
    int[] sources = source.runStarts();
    int[] targets = target.runStarts();
    for (int i = 0; i < sources.length; i++) {
      System.arraycopy(from, sources[i], to, targets[i], (int) source.run);
    }
  }
}
