package dev.ferry.tck.rules;

import static dev.ferry.tck.rig.Kind.DEVICE;
import static dev.ferry.tck.rig.Rig.KIB;
import static dev.ferry.tck.rig.Rig.MIB;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.ferry.tck.bare.Bare;
import dev.ferry.tck.bare.BareQueue;
import dev.ferry.tck.bare.Block;
import dev.ferry.tck.bare.Direction;
import dev.ferry.tck.bare.Pitches;
import dev.ferry.tck.bare.Shelf;
import dev.ferry.tck.probe.Call;
import dev.ferry.tck.probe.Probe;
import dev.ferry.tck.rig.Rig;
import dev.ferry.tck.rig.Skip;
import dev.ferry.tck.rig.Span;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** Strided copies and fills on the driver alone. A request that it declines must change nothing. */
final class BareRegionRules {
  private static final int[] WIDTHS = {1, 2, 4, 8, 16};

  /** With runs of one byte, a square of this side has more of them than 24 bits count. */
  private static final long SIDE = 4099;

  @Rule("COPY-1")
  void stridedCopiesOfEveryRankAndAlignment(Rig rig, Direction direction) {
    Bare bare = Bare.on(rig);
    SplittableRandom random = bare.random();
    BareQueue queue = bare.queue();
    Block source = bare.noise(direction.source(), rig.fit(MIB));
    Shelf targets = new Shelf(bare, bare.noise(direction.target(), rig.fit(MIB)));
    boolean taken = false;
    for (int k = 0; k < rig.scaled(100, 600, 3000); k++) {
      int unit = WIDTHS[k % WIDTHS.length];
      Pitches shape = Pitches.random(random, unit, rig.scaled(40, 300, 1000));
      // One figure in turn is less aligned than the others, which a choice of width may overlook.
      int skew = Math.max(1, unit >> random.nextInt(1, 5));
      int odd = random.nextInt(6);
      shape = odd < 2 ? shape.skewed(random, skew) : shape;
      if (odd == 2 && shape.runBytes() > skew) {
        shape =
            new Pitches(shape.runBytes() - skew, shape.extents(), shape.source(), shape.target());
      }
      Span<Block> from =
          shape.sourceIn(source, unit * random.nextLong(200) + (odd == 3 ? skew : 0));
      long bytes = shape.targetIn(targets.block(), 0).end();
      if (from.end() <= source.byteSize() && bytes + 64 <= targets.block().byteSize()) {
        long offset = targets.place(unit * random.nextLong(3) + (odd == 4 ? skew : 0), bytes);
        taken |= queue.tryCopy(from, shape.targetIn(targets.block(), offset));
      }
    }
    conclude(bare, taken, "tryCopy");
  }

  @Rule("COPY-1")
  void stridedCopiesPastTheLimitsOfFieldsAndGrids(Rig rig, Direction direction) {
    Bare bare = Bare.on(rig);
    BareQueue queue = bare.queue();
    requireMethod(queue, Call.TRY_COPY, "tryCopy");
    int room = rig.fit(direction == Direction.ON_DEVICE ? 33 * MIB : 17 * MIB);
    Block source = bare.noise(direction.source(), room);
    Block target = bare.noise(direction.target(), room);
    List<Pitches> shapes = new ArrayList<>(Pitches.pastLimits(4));
    for (int width : WIDTHS) {
      shapes.add(Pitches.transposing(width, 67, 131));
      shapes.add(Pitches.rows(width, List.of(70_001L), width, 0));
    }
    shapes.add(Pitches.transposing(4, 1031, 1025));
    shapes.add(Pitches.rows(4 * KIB + 4, List.of(4100L), 4, 12));
    if (direction == Direction.ON_DEVICE) {
      shapes.add(new Pitches(1, List.of(SIDE, SIDE), List.of(2 * SIDE + 1, 2L), List.of(SIDE, 1L)));
    }
    boolean taken = false;
    for (Pitches shape : shapes) {
      Span<Block> from = shape.sourceIn(source, 16 * bare.random().nextLong(200));
      Span<Block> to = shape.targetIn(target, 16 * bare.random().nextLong(200));
      if (from.end() <= room && to.end() <= room) {
        taken |= queue.tryCopy(from, to);
        bare.assertMatchesShadow(to);
      }
    }
    // A small region far into its memory has an origin of many rows.
    taken |= queue.tryCopy(source.rows(room - 1001, 5, 9, 12), target.rows(room - 2003, 5, 9, 7));
    conclude(bare, taken, "tryCopy");
  }

  @Rule("COPY-3")
  void stridedCopiesWithinOneMemory(Rig rig) {
    Bare bare = Bare.on(rig);
    BareQueue queue = bare.queue();
    Block block = bare.noise(DEVICE, 16 * KIB);
    boolean taken = false;
    for (int k = 0; k < rig.scaled(20, 100, 1000); k++) {
      Pitches shape = Pitches.random(bare.random(), WIDTHS[k % WIDTHS.length], 30);
      Span<Block> from = shape.sourceIn(block, k % 2 == 0 ? 0 : shape.targetIn(block, 0).end());
      Span<Block> to = shape.targetIn(block, k % 2 == 0 ? from.end() : 0);
      if (Math.max(from.end(), to.end()) <= block.byteSize()) {
        taken |= queue.tryCopy(from, to);
        bare.assertMatchesShadow();
      }
    }
    conclude(bare, taken, "tryCopy");
  }

  @Rule("FILL-1")
  void patternsThatLookAlikeKeepEveryBit(Rig rig) {
    Bare bare = Bare.on(rig);
    BareQueue queue = bare.queue();
    Shelf shelf = new Shelf(bare, bare.noise(DEVICE, rig.fit(256 * KIB)));
    queue.slow(10);
    boolean taken = false;
    for (byte[] pattern : lookalikes()) {
      long width = pattern.length;
      taken |= queue.tryFill(shelf.run(width, 5 * width), pattern);
      taken |= queue.tryFill(shelf.run(0, 256), pattern);
      taken |=
          queue.tryFill(
              shelf.block().rows(shelf.place(0, 9 * width), 2 * width, 3, 3 * width), pattern);
    }
    conclude(bare, taken, "tryFill");
  }

  /** Patterns that seem to have a shorter period, to equal another, or to be a mere NaN. */
  private static List<byte[]> lookalikes() {
    List<byte[]> patterns = new ArrayList<>();
    for (int width : WIDTHS) {
      for (byte common : new byte[] {0, -1}) {
        for (int odd = -1; odd < width; odd++) {
          byte[] pattern = new byte[width];
          Arrays.fill(pattern, common);
          if (odd >= 0) {
            pattern[odd] ^= (byte) 0x80;
          }
          patterns.add(pattern);
        }
      }
      for (int period = 1; period <= width; period *= 2) {
        byte[] pattern = new byte[width];
        for (int k = 0; k < width; k++) {
          pattern[k] = (byte) (0x91 + k % period);
        }
        patterns.add(pattern);
      }
    }
    java.util.stream.Stream.of(
            MemorySegment.ofArray(new byte[] {0, 31, 0, 0}),
            MemorySegment.ofArray(new byte[] {1, 0, 0, 0}),
            MemorySegment.ofArray(new short[] {0x7c01}),
            MemorySegment.ofArray(new int[] {0x7f800001}),
            MemorySegment.ofArray(new int[] {0xffa00000, 0x7f800001}),
            MemorySegment.ofArray(new long[] {0x7ff0000000000001L}),
            MemorySegment.ofArray(new long[] {0xfff4000000000000L, 0x7ff0000000000001L}))
        .forEach(bits -> patterns.add(bits.toArray(JAVA_BYTE)));
    return patterns;
  }

  @Rule("FILL-1")
  void fillsOfEveryWidthAlignmentAndRank(Rig rig) {
    Bare bare = Bare.on(rig);
    SplittableRandom random = bare.random();
    BareQueue queue = bare.queue();
    Shelf shelf = new Shelf(bare, bare.noise(DEVICE, rig.fit(MIB)));
    boolean taken = false;
    for (int width : WIDTHS) {
      for (long skew : new long[] {0, 1, 2, 3, 4, 8}) {
        for (long count : new long[] {1, 2, 3, 4, 5, 8, 15, 16, 17, 64, 67, 257}) {
          taken |=
              queue.tryFill(shelf.run(skew * width, count * width), patternOrZero(bare, width));
        }
      }
      for (int k = 0; k < rig.scaled(15, 100, 500); k++) {
        int unit = Math.min(16, width << random.nextInt(3));
        Pitches shape = Pitches.random(random, unit, rig.scaled(40, 300, 1000));
        shape = k % 3 == 0 ? shape.skewed(random, width) : shape;
        long bytes = shape.targetIn(shelf.block(), 0).end();
        if (bytes + 64 <= shelf.block().byteSize()) {
          long offset = shelf.place(width * random.nextLong(3), bytes);
          taken |= queue.tryFill(shape.targetIn(shelf.block(), offset), patternOrZero(bare, width));
        }
      }
    }
    conclude(bare, taken, "tryFill");
  }

  private static byte[] patternOrZero(Bare bare, int width) {
    return bare.random().nextInt(4) == 0 ? new byte[width] : bare.bytes(width);
  }

  @Rule("FILL-1")
  void fillsPastTheLimitsOfFieldsAndGrids(Rig rig) {
    Bare bare = Bare.on(rig);
    BareQueue queue = bare.queue();
    requireMethod(queue, Call.TRY_FILL, "tryFill");
    int room = rig.fit(65 * MIB);
    Block block = bare.noise(DEVICE, room);
    List<Map.Entry<Span<Block>, Integer>> fills = new ArrayList<>();
    for (int width : WIDTHS) {
      for (long power = 4 * KIB; power <= 4 * MIB; power *= 4) {
        fills.add(Map.entry(block.range(4 * KIB, power), width));
        fills.add(Map.entry(block.range(width, power + width), width));
        fills.add(Map.entry(block.range(0, power + 3L * width), width));
        fills.add(Map.entry(block.range(4 * power + width, 5L * width), width));
      }
      fills.add(Map.entry(block.range(16, (room - 64L) / width * width - width), width));
      fills.add(
          Map.entry(Pitches.rows(width, List.of(70_001L), 0, width).targetIn(block, 16), width));
    }
    Pitches.pastLimits(4).forEach(shape -> fills.add(Map.entry(shape.targetIn(block, 4), 4)));
    fills.add(Map.entry(Pitches.rows(1, List.of(SIDE, SIDE), 0, 1).targetIn(block, 1), 1));
    boolean taken = false;
    for (Map.Entry<Span<Block>, Integer> fill : fills) {
      if (fill.getKey().end() <= room) {
        taken |= queue.tryFill(fill.getKey(), bare.bytes(fill.getValue()));
        bare.assertMatchesShadow(fill.getKey());
      }
    }
    // Zero often has a path of its own.
    taken |= queue.tryFill(block.range(3, room - 8), new byte[1]);
    conclude(bare, taken, "tryFill");
  }

  private static void requireMethod(BareQueue queue, Call call, String method) {
    if (!Probe.mayTake(queue.raw(), call)) {
      throw Skip.notApplicable("CommandQueue." + method + ": the driver lacks it");
    }
  }

  private static void conclude(Bare bare, boolean anyWasTaken, String method) {
    bare.assertMatchesShadow();
    if (!anyWasTaken) {
      throw Skip.notApplicable("CommandQueue." + method + ": the driver declined every request");
    }
  }
}
