package dev.ferry.tck.rules;

import static dev.ferry.Capability.ADOPT;
import static dev.ferry.Capability.KERNELS;
import static dev.ferry.tck.rig.Kind.DEVICE;
import static dev.ferry.tck.rig.Kind.PINNED;
import static dev.ferry.tck.rig.Rig.GIB;
import static dev.ferry.tck.rig.Rig.KIB;
import static dev.ferry.tck.rig.Rig.MIB;

import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.Memory;
import dev.ferry.spi.Region;
import dev.ferry.tck.bare.Bare;
import dev.ferry.tck.bare.BareQueue;
import dev.ferry.tck.bare.Block;
import dev.ferry.tck.bare.Direction;
import dev.ferry.tck.bare.Shelf;
import dev.ferry.tck.rig.HostBudget;
import dev.ferry.tck.rig.Rig;
import dev.ferry.tck.rig.Skip;
import dev.ferry.tck.rig.Span;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/** Plain copies on the driver alone, across the borders of its fast paths, chunks and fields. */
final class BareCopyRules {
  @Rule("COPY-2")
  void everyPairOfAlignmentsWithEveryTail(Rig rig, Direction direction) {
    Bare bare = Bare.on(rig);
    BareQueue queue = bare.queue();
    Block source = bare.noise(direction.source(), 8 * KIB);
    Shelf targets = new Shelf(bare, bare.noise(direction.target(), rig.fit(256 * KIB)));
    int[] skews =
        rig.isReduced() ? new int[] {0, 1, 2, 4, 8} : new int[] {0, 1, 2, 3, 4, 6, 8, 12, 15, 16};
    for (int from : skews) {
      for (int to : skews) {
        int anyLength = bare.random().nextInt(1, 1000);
        for (int bytes :
            new int[] {1, 2, 3, 4, 6, 8, 12, 16, 24, 31, 64, 67, 256, 261, anyLength}) {
          queue.copy(
              source.range(64L * bare.random().nextInt(100) + from, bytes), targets.run(to, bytes));
        }
      }
    }
    for (int bytes = 1; bytes <= rig.scaled(40, 300, 1100); bytes++) {
      queue.copy(source.range(64L * bare.random().nextInt(100), bytes), targets.run(0, bytes));
    }
    bare.assertMatchesShadow();
  }

  @Rule("COPY-2")
  void sizesAndOffsetsAroundEveryPowerOfTwo(Rig rig, Direction direction) {
    Bare bare = Bare.on(rig);
    BareQueue queue = bare.queue();
    int room = rig.fit(65 * MIB);
    Block source = bare.noise(direction.source(), room);
    Block target = bare.noise(direction.target(), room);
    for (long power = 512; power + 4 * KIB <= room; power *= 2) {
      // Each is a source's skew, a target's skew, and what the size has beyond the power.
      int[][] cases =
          power <= 4 * MIB
              ? new int[][] {
                {0, 0, -1},
                {0, 0, 0},
                {0, 0, 1},
                {0, 0, 48},
                {3, 3, 0},
                {0, 4, 12},
                {8, 0, 8},
                {1, 6, 7}
              }
              : power < 64 * MIB
                  ? new int[][] {{0, 0, 0}, {5, 3, 1001}}
                  : new int[][] {{0, 0, 1001}};
      for (int[] each : cases) {
        long bytes = power + each[2];
        long pages = (room - bytes - 8) / (4 * KIB) + 1;
        Span<Block> to = target.range(4 * KIB * bare.random().nextLong(pages) + each[1], bytes);
        queue.copy(source.range(4 * KIB * bare.random().nextLong(pages) + each[0], bytes), to);
        bare.assertMatchesShadow(to);
      }
      for (long offset : new long[] {power - 9, power + 33}) {
        queue.copy(source.range(offset, 19), target.range(power + offset % 7 * 40 + 101, 19));
        queue.copy(source.range(offset % 500, 19), target.range(offset, 19));
      }
      bare.assertMatchesShadow(target.range(power, 1));
    }
    queue.copy(source.range(0, 21), target.range(room - 21, 21));
    queue.copy(source.range(room - 21, 21), target.range(0, 21));
    bare.assertMatchesShadow();
  }

  @Rule("COPY-2")
  void zerosAndRepeatedBytesAreCopiedLikeAnyOthers(Rig rig) {
    Bare bare = Bare.on(rig);
    BareQueue queue = bare.queue();
    int most = rig.fit(256 * KIB);
    Block pinned = bare.noise(PINNED, most);
    for (int bytes : new int[] {4, 256, 4 * KIB, most}) {
      for (int value : new int[] {0, -1}) {
        // A driver that samples the bytes must not miss the one that differs.
        for (int odd : new int[] {-1, bytes / 3, bytes - 1}) {
          byte[] contents = new byte[bytes];
          Arrays.fill(contents, (byte) value);
          if (odd >= 0) {
            contents[odd] = 42;
          }
          bare.write(pinned, 0, contents);
          List<Block> path =
              List.of(
                  pinned,
                  bare.noise(DEVICE, bytes),
                  bare.noise(DEVICE, bytes),
                  bare.noise(PINNED, bytes));
          for (int k = 1; k < path.size(); k++) {
            queue.copy(path.get(k - 1).range(0, bytes), path.get(k).all());
          }
          bare.assertMatchesShadow();
          path.subList(1, path.size()).forEach(bare::free);
        }
      }
    }
  }

  @Rule("COPY-2")
  void queuesWriteNeighbouringBytesAtOnce(Rig rig) {
    Bare bare = Bare.on(rig);
    List<BareQueue> queues = List.of(bare.queue(), bare.queue());
    for (Direction direction : Direction.values()) {
      Block source = bare.noise(direction.source(), 8 * KIB);
      Block target = bare.noise(direction.target(), 8 * KIB);
      for (int bytes : new int[] {3, 61}) {
        queues.getFirst().slow(2);
        for (long cell = 0; cell < rig.scaled(16, 120, 120); cell++) {
          queues
              .get((int) cell % 2)
              .copy(
                  source.range(bare.random().nextInt(8000), bytes),
                  target.range(cell * bytes, bytes));
        }
        queues.getLast().finish();
        bare.assertMatchesShadow();
      }
    }
  }

  @Rule("COPY-3")
  void neighbouringRangesOfOneMemoryCopyEitherWay(Rig rig) {
    Bare bare = Bare.on(rig);
    BareQueue queue = bare.queue();
    Block block = bare.noise(DEVICE, rig.fit(5 * MIB));
    for (long bytes : new long[] {1, 16, 257, 4 * KIB, block.byteSize() / 3 - 9}) {
      queue.copy(block.range(5 + bytes, bytes), block.range(5, bytes));
      queue.copy(block.range(5 + 2 * bytes, bytes), block.range(5 + bytes, bytes));
      bare.assertMatchesShadow(block.range(0, 3 * bytes));
      queue.copy(block.range(0, bytes), block.range(bytes, bytes));
      bare.assertMatchesShadow(block.range(0, 3 * bytes));
    }
  }

  /** Few of its bytes are touched, so on most devices it costs no time. */
  @Rule("ARRAY-1")
  void offsetsKeepAllTheirBits(Rig rig) {
    long top = rig.info().maxAllocationBytes() >= 4 * GIB + MIB ? 4 * GIB : 2 * GIB;
    rig.requireRoom(top + MIB);
    if (!rig.isThorough()) {
      HostBudget.require(rig, top + MIB);
    }
    Memory huge;
    try {
      huge = rig.keep(rig.probe().allocate(top + MIB));
    } catch (DeviceOutOfMemoryException e) {
      throw Skip.notApplicable(
          "Driver.allocate: there is no room now for " + (top + MIB) + " bytes");
    }
    // Each row stands for 256 bytes at the start of one gibibyte.
    long rows = top / GIB + 1;
    Bare bare = Bare.on(rig);
    BareQueue queue = bare.queue();
    CommandQueue raw = queue.raw();
    Block model = bare.noise(DEVICE, (int) rows * 256);
    Block received = bare.noise(PINNED, model.byteSize());
    Block sent = bare.noise(PINNED, model.byteSize());
    queue.copy(sent.all(), model.all());
    LongStream.range(0, rows).forEach(k -> raw.copy(sent.memory(), 256 * k, huge, k * GIB, 256));
    long last = 256 * (rows - 1);
    raw.copy(huge, top + 5, huge, top + 40, 20);
    queue.copy(model.range(last + 5, 20), model.range(last + 40, 20));
    for (long stride : new long[] {GIB, top}) {
      long[] extents = {top / stride + 1};
      long at = stride == GIB ? 64 : 96;
      Span<Block> from = model.rows(at - 60, 8, extents[0], stride / GIB * 256);
      Span<Block> to = model.rows(at, 8, extents[0], stride / GIB * 256);
      // Plain copies do the same to the small block, so that the shadow follows.
      if (raw.tryCopy(
          from.in(model.memory()), new Region(huge, at, 8, extents, new long[] {stride}))) {
        for (long k = 0; k < extents[0]; k++) {
          queue.copy(model.range(from.start(k), 8), model.range(to.start(k), 8));
        }
      }
    }
    byte[] pattern = bare.bytes(16);
    if (raw.tryFill(new Region(huge, top + 128, 16, new long[0], new long[0]), pattern)) {
      Block same = bare.noise(PINNED, 16);
      bare.write(same, 0, pattern);
      queue.copy(same.all(), model.range(last + 128, 16));
    }
    if (rig.info().supports(KERNELS) && !bare.driver().runsOnHost()) {
      queue.add(huge, top + 160, 4, 77);
      queue.tryAdd(model.range(last + 160, 16), 77);
    }
    if (rig.info().supports(ADOPT) && !huge.nativeHandles().isEmpty()) {
      // A driver need not know that the wrapper and the allocation are the same bytes.
      queue.finish();
      Region far = bare.driver().adopt(huge.nativeHandles().getFirst(), top + 200, 16);
      try (Memory wrapper = far.memory()) {
        raw.copy(sent.memory(), 7, wrapper, far.byteOffset(), 16);
        queue.copy(sent.range(7, 16), model.range(last + 200, 16));
        queue.finish();
      }
    }
    LongStream.range(0, rows)
        .forEach(k -> queue.raw().copy(huge, k * GIB, received.memory(), 256 * k, 256));
    queue.expectCopy(model.all(), received.all());
    bare.assertMatchesShadow();
  }
}
