package dev.ferry.system;

import static dev.ferry.DataType.FLOAT32;
import static dev.ferry.DataType.INT32;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.HostArray;
import dev.ferry.Recording;
import dev.ferry.Stream;
import dev.ferry.system.watch.Target;
import dev.ferry.tck.probe.Call;
import dev.ferry.tck.probe.Watch;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Recorded lambdas share a launch if, and only if, no item depends on another. */
@Tag("seeded")
class FusionTest {
  private static final int SIDE = 70;
  private static final int PLANES = 30;

  private final SplittableRandom random = new SplittableRandom(Run.SEED);
  private final Watch watch = new Watch();
  private Device device;
  private DeviceArray<Integer> all;
  private DeviceArray<Integer> x;
  private DeviceArray<Integer> y;
  private DeviceArray<Integer> z;

  private void open(Target target) {
    Run.needsKernels(target);
    device = target.open(watch);
    all = device.allocate(INT32, PLANES, SIDE, SIDE);
    x = all.select(0, 0);
    y = all.select(0, 1);
    z = all.select(0, 2);
  }

  @AfterEach
  void close() {
    if (device != null) {
      all.close();
      device.close();
      watch.assertClean();
    }
  }

  private static void mix(Stream s, DeviceArray<Integer> to, DeviceArray<Integer> from, int a) {
    s.forEach(
        to.extent(0), to.extent(1), (i, j) -> to.set(i, j, 3 * to.get(i, j) + from.get(i, j) + a));
  }

  private static void mirror(Stream s, DeviceArray<Integer> to, DeviceArray<Integer> from) {
    s.forEach(SIDE, SIDE, (i, j) -> to.set(i, j, to.get(i, j) ^ from.get(SIDE - 1 - i, j)));
  }

  /** Returns the launches of one replay, which must leave what the calls do. */
  private long replay(Consumer<Stream> calls) {
    Stream stream = device.defaultStream();
    HostArray<Integer> start = HostArray.of(random.ints(all.length()).toArray());
    stream.copy(start.reshape(all.extents()), all);
    calls.accept(stream);
    int[] expected = all.toIntArray();
    stream.copy(start.reshape(all.extents()), all);
    try (Recording recording = device.record(calls)) {
      long before = watch.count(Set.of(Call.LAUNCH));
      stream.replay(recording);
      long launches = watch.count(Set.of(Call.LAUNCH)) - before;
      assertArrayEquals(expected, all.toIntArray(), "seed " + Run.SEED);
      return launches;
    }
  }

  @Test
  void itemsThatKeepToTheirOwnElementsShareALaunch() {
    open(Target.OPENCL);
    assertEquals(
        1,
        replay(
            s -> {
              mirror(s, x, z);
              mix(s, y, x, 1);
              mix(s, all.select(0, 0), y, 2);
              mix(s, x, z, 3);
            }));
  }

  @Test
  void anItemThatNeedsAnothersElementWaitsForTheNextLaunch() {
    open(Target.OPENCL);
    DeviceArray<Integer> shifted = all.subBuffer(1, SIDE * SIDE).reshape(SIDE, SIDE);
    DeviceArray<Float> real = x.reinterpret(FLOAT32).reshape(SIDE, SIDE);
    DeviceArray<Integer> counts = x.select(0, 0);
    for (Consumer<Stream> other :
        List.<Consumer<Stream>>of(
            s -> mirror(s, y, x),
            s -> mix(s, y, x.transpose(), 1),
            s -> mix(s, all.select(0, 5), shifted, 1),
            s -> mix(s, y.slice(0, 0, 9), y.slice(0, 9, 18), 1),
            s -> s.forEach(SIDE, SIDE, (i, j) -> real.set(i, j, (float) j)),
            s -> s.forEach(SIDE, SIDE, (i, j) -> counts.atomicAdd(j, 1)))) {
      Consumer<Stream> write = s -> mix(s, x, z, 5);
      assertEquals(2, replay(write.andThen(other)));
      assertEquals(2, replay(other.andThen(write)));
    }
  }

  @Test
  void aLongChainIsCutToFitAKernelsParameters() {
    open(Target.OPENCL);
    Consumer<Stream> chain =
        s -> {
          for (int plane = 1; plane < PLANES; plane++) {
            mix(s, all.select(0, plane), all.select(0, plane - 1), plane);
          }
        };
    assertEquals(5, replay(chain));
  }

  @Test
  void anArrayOfRankZeroTakesAParameterToo() {
    open(Target.OPENCL);
    DeviceArray<Integer> to = x;
    Consumer<Stream> chain =
        s -> {
          for (int column = 0; column < 44; column++) {
            DeviceArray<Integer> term = y.select(0, 0).select(0, column);
            s.forEach(SIDE, SIDE, (i, j) -> to.set(i, j, to.get(i, j) + term.get()));
          }
        };
    assertTrue(replay(chain) <= 3);
  }

  @Test
  void rusticlIsGivenShortKernels() {
    open(Target.OPENCL);
    DeviceArray<Integer> to = x;
    Consumer<Stream> chain =
        s -> {
          for (int call = 0; call < 30; call++) {
            s.forEach(SIDE, SIDE, (i, j) -> to.set(i, j, 3 * to.get(i, j) + 1));
          }
        };
    assertEquals(device.info().driver().startsWith("rusticl") ? 2 : 1, replay(chain));
  }

  @Test
  void largeLaunchesStayApartWhereTheyAreVectorLoops() {
    open(Target.OPENCL);
    DeviceArray<Integer> whole = all.reshape(PLANES * SIDE, SIDE);
    Consumer<Stream> call = s -> mix(s, whole, whole, 1);
    assumeTrue(device.info().name().startsWith("pthread"), "It needs PoCL on a CPU.");
    assertEquals(2, replay(call.andThen(call)));
  }

  @Test
  void aRecordingCompilesFewProgramsHoweverItJoinsItsLambdas() {
    assumeTrue(Run.THOROUGH, "It compiles long. Add -Dferry.tck.thorough=true.");
    open(Target.OPENCL);
    mix(device.defaultStream(), x, y, 0);
    long before = watch.count(Set.of(Call.COMPILE));
    replay(
        s -> {
          for (int length = 2; length < 14; length++) {
            for (int i = 0; i < length; i++) {
              mix(s, x, y, i);
            }
            s.copy(x, y);
          }
        });
    assertEquals(8, watch.count(Set.of(Call.COMPILE)) - before);
  }

  @ParameterizedTest
  @EnumSource(names = {"OPENCL", "CUDA"})
  void randomChainsLeaveWhatTheCallsDo(Target target) {
    open(target);
    for (int chain = 0; chain < (Run.THOROUGH ? 4 : 1); chain++) {
      long seed = random.nextLong();
      replay(s -> randomChain(s, new SplittableRandom(seed)));
    }
  }

  private void randomChain(Stream stream, SplittableRandom choices) {
    for (int call = 0; call < 10; call++) {
      int plane = choices.nextInt(4);
      DeviceArray<Integer> to = all.select(0, plane);
      DeviceArray<Integer> from = all.select(0, (plane + choices.nextInt(1, 4)) % 4);
      switch (choices.nextInt(5)) {
        case 0 -> mirror(stream, to, from);
        case 1 -> mix(stream, to, from.transpose(), choices.nextInt());
        case 2 -> mix(stream, to, to, choices.nextInt());
        default -> mix(stream, to, from, choices.nextInt());
      }
    }
  }
}
