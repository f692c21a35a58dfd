package dev.ferry.tck.rules;

import static dev.ferry.tck.rig.Kind.DEVICE;
import static dev.ferry.tck.rig.Kind.PINNED;
import static dev.ferry.tck.rig.Rig.GIB;
import static dev.ferry.tck.rig.Rig.KIB;
import static dev.ferry.tck.rig.Rig.MIB;

import dev.ferry.spi.Memory;
import dev.ferry.tck.bare.Bare;
import dev.ferry.tck.bare.BareQueue;
import dev.ferry.tck.bare.Block;
import dev.ferry.tck.bare.Direction;
import dev.ferry.tck.bare.Shelf;
import dev.ferry.tck.rig.Rig;
import dev.ferry.tck.rig.Span;
import java.util.Arrays;
import java.util.List;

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

  @Rule(value = "ARRAY-1", thorough = true)
  void offsetsKeepAllTheirBits(Rig rig) {
    long top = rig.info().maxAllocationBytes() >= 4 * GIB + MIB ? 4 * GIB : 2 * GIB;
    rig.requireRoom(top + MIB);
    Memory huge = rig.keep(rig.probe().allocate(top + MIB));
    Bare bare = Bare.on(rig);
    BareQueue queue = bare.queue();
    Block sent = bare.noise(PINNED, 500);
    Block received = bare.noise(PINNED, 600);
    long marks = top / GIB + 1;
    for (long k = 0; k < marks; k++) {
      queue.raw().copy(sent.memory(), 100 * k, huge, k * GIB + 5, 100);
    }
    queue.raw().copy(huge, top + 5, huge, top + 1000, 100);
    for (long k = 0; k < marks; k++) {
      queue.raw().copy(huge, k * GIB + 5, received.memory(), 100 * k, 100);
      queue.expectCopy(sent.range(100 * k, 100), received.range(100 * k, 100));
    }
    queue.raw().copy(huge, top + 1000, received.memory(), 500, 100);
    queue.expectCopy(sent.range(100 * (marks - 1), 100), received.range(500, 100));
    bare.assertMatchesShadow();
  }
}
