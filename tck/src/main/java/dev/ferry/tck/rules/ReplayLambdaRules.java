package dev.ferry.tck.rules;

import static dev.ferry.Capability.KERNELS;
import static dev.ferry.DataType.FLOAT32;
import static dev.ferry.DataType.INT32;
import static dev.ferry.DataType.INT64;
import static dev.ferry.tck.rig.Expectations.assertMentions;
import static dev.ferry.tck.rig.Expectations.refuses;
import static dev.ferry.tck.rig.Kind.DEVICE;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.google.common.base.Throwables;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceException;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.NdArray;
import dev.ferry.Recording;
import dev.ferry.Stream;
import dev.ferry.tck.rig.Rig;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/** Recordings of lambdas. The tests share a few, since each costs a compilation. */
final class ReplayLambdaRules {
  private static void scale(Stream stream, DeviceArray<Integer> x, int factor) {
    stream.forEach(x.length(), i -> x.set(i, factor * x.get(i) + 1));
  }

  /** Fails in each item whose index is out of range, which no proof can tell. */
  private static void gather(Stream stream, DeviceArray<Integer> index, DeviceArray<Integer> out) {
    stream.forEach(out.length(), i -> out.set(i, index.get(index.get(i))));
  }

  /** Checks that three replays leave in {@code array} what making the calls three times does. */
  private static void assertAsTheCalls(Rig rig, NdArray<Integer> array, Consumer<Stream> calls) {
    Stream stream = rig.stream();
    int[] start = array.toIntArray();
    Recording recording = rig.keep(rig.device().record(calls));
    assertArrayEquals(start, array.toIntArray(), "After recording");
    for (int round = 0; round < 3; round++) {
      calls.accept(stream);
    }
    int[] expected = array.toIntArray();
    stream.copy(HostArray.of(start).reshape(array.extents()), array);
    stream.replay(recording);
    rig.device().computeStream().replay(recording);
    stream.replay(recording);
    assertArrayEquals(expected, array.toIntArray(), "After the replays");
  }

  @Rule(value = "REPLAY-1", needs = KERNELS)
  void lambdasKeepTheValuesThatTheyCaptured(Rig rig) {
    DeviceArray<Integer> x = rig.allocate(INT32, 3);
    Factor factor = new Factor();
    Recording recording =
        rig.keep(
            rig.device()
                .record(
                    s -> {
                      for (factor.value = 2; factor.value < 4; factor.value++) {
                        s.forEach(3, i -> x.set(i, factor.value * x.get(i) + (int) i));
                      }
                    }));
    factor.value = 100;
    rig.stream().replay(recording);
    rig.stream().replay(recording);
    assertArrayEquals(new int[] {0, 28, 56}, x.toIntArray());
  }

  private static final class Factor {
    int value;
  }

  @Rule(value = "REPLAY-1", needs = KERNELS)
  void aLambdaSeesAllThatTheOneBeforeItWrote(Rig rig) {
    int n = rig.scaled(70, 5000, 300_000);
    DeviceArray<Integer> all = rig.noise(DEVICE, INT32, 2L * n).onDevice();
    DeviceArray<Integer> x = all.subBuffer(0, n);
    DeviceArray<Integer> y = all.subBuffer(n, n);
    assertAsTheCalls(
        rig,
        all,
        s -> {
          scale(s, x, 3);
          scale(s, x, 5);
          scale(s, all.subBuffer(n / 2, n), 7);
          s.forEach(n, i -> y.set(i, y.get(i) ^ x.get(n - 1 - i)));
          scale(s, x, 9);
        });
  }

  @Rule(value = "REPLAY-1", needs = KERNELS)
  void foldsFeedTheLambdasAfterThem(Rig rig) {
    int n = rig.scaled(70, 5000, 300_000);
    DeviceArray<Integer> all = rig.noise(DEVICE, INT32, 2L * n + 2).onDevice();
    DeviceArray<Integer> x = all.subBuffer(0, n);
    DeviceArray<Integer> prefixes = all.subBuffer(n, n);
    assertAsTheCalls(
        rig,
        all,
        s -> {
          for (int items : new int[] {0, 9, n}) {
            DeviceArray<Integer> result = all.subBuffer(2L * n + Math.min(items, 1), 1);
            s.reduceInto(items, i -> x.get(i), -7, Integer::sum, result);
            s.copy(result, x.subBuffer(items / 2, 1));
          }
          s.scan(n, i -> x.get(i), Integer::sum, prefixes);
          s.copy(prefixes, x);
          scale(s, x, 3);
          scale(s, x.subBuffer(0, 0), 3);
        });
  }

  @Rule(value = "REPLAY-1", needs = KERNELS)
  void conversionsAreReplayedWithOrWithoutBuffers(Rig rig) {
    DeviceArray<Integer> x = rig.noise(DEVICE, INT32, 40).onDevice();
    DeviceArray<Float> real = rig.allocate(FLOAT32, 20);
    HostPinnedArray<Float> pinned = rig.allocatePinned(FLOAT32, 20);
    assertAsTheCalls(
        rig,
        x,
        s -> {
          s.convert(x.subBuffer(0, 20), real);
          s.convert(real.reinterpret(INT32), pinned);
          s.convert(pinned.reinterpret(INT32), x.subBuffer(20, 20));
          s.convert(x.subBuffer(1, 30), x.subBuffer(0, 30).reinterpret(FLOAT32));
        });
  }

  @Rule(value = "REPLAY-1", needs = KERNELS, thorough = true)
  void lambdaWithMoreScalarsThanAKernelHasParameters(Rig rig) {
    DeviceArray<Integer> x = rig.noise(DEVICE, INT32, 5).onDevice();
    assertAsTheCalls(
        rig,
        x,
        s -> {
          for (int k = 1; k < 3; k++) {
            Twelve p = Twelve.from(k);
            Twelve q = Twelve.from(100 * k);
            Twelve r = Twelve.from(10_000 * k);
            s.forEach(5, i -> x.set(i, p.mix(q.mix(r.mix(x.get(i))))));
          }
        });
  }

  private record Twelve(
      int a, int b, int c, int d, int e, int f, int g, int h, int i, int j, int k, int l) {
    static Twelve from(int n) {
      return new Twelve(
          n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7, n + 8, n + 9, n + 10, n + 11);
    }

    int mix(int x) {
      return ((((((x ^ a) * 3 + b ^ c) * 5 + d ^ e) * 7 + f ^ g) * 9 + h ^ i) * 11 + j ^ k) + l;
    }
  }

  @Rule(value = "REPLAY-2", needs = KERNELS)
  void badLambdaThrowsWhileRecording(Rig rig) {
    DeviceArray<Long> x = rig.allocate(INT64, 4);
    List<Long> boxes = LongStream.range(0, 4).boxed().toList();
    refuses(
        IndexOutOfBoundsException.class,
        () -> rig.device().record(s -> s.forEach(5, i -> x.set(i, i))));
    refuses(
        IllegalArgumentException.class,
        () -> rig.device().record(s -> s.forEach(4, i -> x.set(i, boxes.get((int) i)))),
        "ReplayLambdaRules.java");
  }

  /** A launch that fails at a lower item, or earlier in the recording, may still be a later one. */
  @Rule(value = "REPLAY-4", needs = KERNELS)
  void firstFaultAmongReplaysAndCallsFailsTheDevice(Rig parent) {
    for (int first = 0; first < 3; first++) {
      Rig rig = parent.independent();
      DeviceArray<Integer> early = rig.allocate(INT32, 9);
      DeviceArray<Integer> late = rig.allocate(INT32, 9);
      DeviceArray<Integer> direct = rig.allocate(INT32, 9);
      DeviceArray<Integer> out = rig.allocate(INT32, 9);
      Stream stream = rig.stream();
      Recording recording =
          rig.keep(
              rig.device()
                  .record(
                      s -> {
                        gather(s, early, out);
                        gather(s, late, out);
                      }));
      stream.replay(recording);
      stream.synchronize();
      // Each round spoils one more array, so every later round fails too.
      List<DeviceArray<Integer>> order =
          List.of(
                  List.of(late, early, direct),
                  List.of(direct, late, early),
                  List.of(early, direct))
              .get(first);
      DeviceException thrown =
          assertThrows(
              DeviceException.class,
              () -> {
                gather(stream, direct, out);
                stream.replay(recording);
                for (int round = 0; round < order.size(); round++) {
                  stream.fill(order.get(round).subBuffer(6 - round, 2), 1000 + round);
                  gather(stream, direct, out);
                  stream.replay(recording);
                }
                stream.synchronize();
              });
      Throwable cause = Throwables.getRootCause(thrown);
      assertInstanceOf(IndexOutOfBoundsException.class, cause);
      assertMentions(String.valueOf(thrown.getMessage()), "item 6:", "1000");
      assertEquals("ReplayLambdaRules.java", cause.getStackTrace()[0].getFileName());
      assertThrows(DeviceException.class, () -> stream.replay(recording));
    }
  }
}
