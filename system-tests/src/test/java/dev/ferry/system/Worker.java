package dev.ferry.system;

import static dev.ferry.DataType.INT32;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import dev.ferry.Access;
import dev.ferry.Capability;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.Loan;
import dev.ferry.NdArray;
import dev.ferry.Profile;
import dev.ferry.Recording;
import dev.ferry.Stream;
import dev.ferry.system.programs.Errand;
import dev.ferry.system.programs.Kernels;
import dev.ferry.system.programs.Series;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;

/** One thread's random steps on the {@link Commons}. */
final class Worker implements Callable<Integer> {
  private final Commons commons;
  private final SplittableRandom random;
  private final int steps;
  private int checks;

  Worker(Commons commons, SplittableRandom random, int steps) {
    this.commons = commons;
    this.random = random;
    this.steps = steps;
  }

  /** Returns how many times it read an array and found it right. */
  @Override
  public Integer call() {
    for (int i = 0; i < steps; i++) {
      try {
        step();
      } catch (IllegalStateException e) {
        if (!String.valueOf(e.getMessage())
            .matches(".*(closed|on loan|already has an open profile).*")) {
          throw e;
        }
      } catch (DeviceOutOfMemoryException _) {
        // The minimal device is small on purpose, and other threads will make room.
      }
      if (random.nextInt(8) == 0) {
        Thread.yield();
      }
    }
    return checks;
  }

  private void step() {
    int family = random.nextInt(Commons.FAMILIES);
    int tag = Commons.tag(family);
    NdArray<Integer> array = commons.array(family, random);
    Stream stream = commons.stream(random);
    switch (random.nextInt(26)) {
      case 0, 1, 2 -> commons.replaceArray(family, random);
      case 3 -> commons.replaceStream(random);
      case 4, 5 -> stream.fill(part(array, random.nextLong(array.length()) + 1), tag);
      case 6 -> stream.copy(HostArray.of(filled(array.length(), tag)), array);
      case 7, 8, 9 -> copy(stream, array, commons.array(family, random));
      case 10 -> transpose(stream, array);
      case 11, 12, 13 -> check(stream, array, tag);
      case 14 -> useInPlace(stream, array, tag);
      case 15, 16 -> relayPrivately(stream);
      case 17 -> commons.stream(random).waitFor(stream.record());
      case 18 -> series(stream, array, commons.array(family, random));
      case 19, 20 -> replay(stream, family);
      case 21 -> runErrand(stream);
      case 22 -> compute(stream, array, commons.array(family, random), tag);
      case 23 -> lend(stream, array, tag);
      default -> disturb(stream);
    }
  }

  private void disturb(Stream stream) {
    Device device = commons.device(random);
    switch (random.nextInt(8)) {
      case 0, 1 -> device.trim();
      case 2 -> device.synchronize();
      case 3 -> stream.synchronize();
      case 4 -> stream.record().toFuture().join();
      case 5 -> {
        assertEquals(Optional.empty(), device.failure());
        assertTrue(device.memory().usedBytes() >= 0);
      }
      case 6 -> {
        try (Profile profile = device.startProfile()) {
          relayPrivately(stream);
          profile.entries();
        }
      }
      default -> {
        if (random.nextInt(6) == 0) {
          commons.replaceDevice(random);
        }
      }
    }
  }

  private void runErrand(Stream stream) {
    Errand errand = Errand.values()[random.nextInt(Errand.values().length)];
    if (errand.suits(stream.device()) && (!errand.compiles() || compilesSoon(stream.device()))) {
      errand.run(stream, random);
      checks++;
    }
  }

  /** Each new device compiles again, which only a thorough run has time for on a native driver. */
  private static boolean compilesSoon(Device device) {
    return Run.THOROUGH || device.info().backend().equals("cpu");
  }

  private void compute(Stream stream, NdArray<Integer> source, NdArray<Integer> target, int tag) {
    if (source instanceof DeviceArray<Integer> x
        && target instanceof DeviceArray<Integer> y
        && x.device() == stream.device()
        && y.device() == stream.device()
        && stream.device().info().supports(Capability.KERNELS)
        && compilesSoon(stream.device())) {
      stream.forEach(Math.min(x.length(), y.length()), i -> y.set(i, x.get(i) | y.get(i)));
      checkOwn(stream.reduce(y.length(), i -> y.get(i), 0, (a, b) -> a | b), tag);
    }
  }

  private static void lend(Stream stream, NdArray<Integer> array, int tag) {
    if (array instanceof DeviceArray<Integer> x
        && x.device() == stream.device()
        && stream.device().info().supports(Capability.INTEROP)) {
      try (Loan loan = stream.lend(x, Access.READ_ONLY)) {
        Thread.yield();
        loan.segment().ifPresent(bytes -> checkOwn(bytes.getAtIndex(JAVA_INT, 0), tag));
      }
    }
  }

  private void copy(Stream stream, NdArray<Integer> source, NdArray<Integer> target) {
    long length = random.nextLong(Math.min(source.length(), target.length())) + 1;
    stream.copy(part(source, length), part(target, length));
  }

  private void series(Stream stream, NdArray<Integer> source, NdArray<Integer> target) {
    Series.within(Math.min(source.length(), target.length()), random).queue(stream, source, target);
  }

  /** Any thread may be replaying the recording that this one replaces. */
  private void replay(Stream stream, int family) {
    Device device = stream.device();
    Recording shared = commons.recording(family);
    if (shared != null && shared.device() == device && random.nextInt(4) > 0) {
      stream.replay(shared);
      return;
    }
    NdArray<Integer> source = commons.array(family, random);
    NdArray<Integer> target = commons.array(family, random);
    if (deviceOf(source) == device && deviceOf(target) == device) {
      Recording recording =
          device.record(
              recorder -> {
                recorder.fill(part(source, 1), Commons.tag(family));
                copy(recorder, source, target);
                copy(recorder, target, source);
              });
      commons.replaceRecording(family, recording);
      stream.replay(recording);
      stream.replay(recording);
    }
  }

  private static Device deviceOf(NdArray<Integer> array) {
    return array instanceof HostPinnedArray<?> pinned
        ? pinned.device()
        : ((DeviceArray<?>) array).device();
  }

  private static void transpose(Stream stream, NdArray<Integer> array) {
    long side = Math.round(Math.sqrt((double) array.length()));
    stream.copy(array.reshape(side, side), array.reshape(side, side).transpose());
  }

  private NdArray<Integer> part(NdArray<Integer> array, long length) {
    long step = 2 * length <= array.length() ? 1 + random.nextInt(2) : 1;
    long from = random.nextLong(array.length() - length * step + 1);
    return array.slice(0, from, from + length * step, step);
  }

  private void check(Stream stream, NdArray<Integer> array, int tag) {
    int[] host = filled(array.length(), -1);
    stream.copy(array, HostArray.of(host));
    Arrays.stream(host).forEach(value -> checkOwn(value, tag));
    checks++;
  }

  private static void checkOwn(int value, int tag) {
    if (value != 0 && value != tag) {
      fail("An array tagged %08x shows %08x".formatted(tag, value));
    }
  }

  private void useInPlace(Stream stream, NdArray<Integer> array, int tag) {
    if (array instanceof HostPinnedArray<Integer> pinned) {
      checkOwn(pinned.get(random.nextLong(array.length())), tag);
      pinned.set(random.nextLong(array.length()), tag);
      check(stream, HostArray.of(INT32, pinned.segment()), tag);
    } else if (((DeviceArray<Integer>) array).device() == stream.device()
        && stream.device().info().supports(Capability.KERNELS)) {
      stream.launch(Kernels.ADVANCE, array.length(), 0, array);
      stream.interop(List.of(array), List.of(), scope -> scope.memory(array, Long.class));
    }
  }

  /** No other thread knows these arrays, so every value must arrive. */
  private void relayPrivately(Stream stream) {
    int[] sent = random.ints(Commons.length(random)).toArray();
    int[] received = new int[sent.length];
    try (DeviceArray<Integer> last = commons.device(random).allocate(INT32, sent.length)) {
      try (HostPinnedArray<Integer> pinned = stream.device().allocatePinned(INT32, sent.length);
          DeviceArray<Integer> first = stream.device().allocate(INT32, sent.length)) {
        stream.copy(HostArray.of(sent), pinned);
        stream.copy(pinned, first);
        Series series = Series.within(sent.length, random);
        series.queue(stream, pinned, first);
        series.apply(sent.clone(), sent);
        commons.stream(random).copy(first, last);
      }
      commons.stream(random).copy(last, HostArray.of(received));
    }
    assertArrayEquals(sent, received);
    checks++;
  }

  private static int[] filled(long length, int value) {
    int[] array = new int[Math.toIntExact(length)];
    Arrays.fill(array, value);
    return array;
  }
}
