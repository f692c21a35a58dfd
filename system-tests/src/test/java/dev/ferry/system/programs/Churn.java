package dev.ferry.system.programs;

import static dev.ferry.DataType.INT32;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.ferry.Capability;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.NdArray;
import dev.ferry.Recording;
import dev.ferry.Stream;
import dev.ferry.system.watch.Target;
import dev.ferry.tck.probe.Watch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Makes millions of mixed operations on one device, never synchronizes it, and prints ten {@link
 * Footprint}s. Plain arrays follow every step, and each download is checked against them.
 */
public final class Churn {
  private static final int ARRAYS = 64;
  private static final int LENGTH = 256;

  private final Device device;
  private final SplittableRandom random;
  private final List<NdArray<Integer>> arrays = new ArrayList<>();
  private final List<Stream> streams = new ArrayList<>();
  private final int[][] shadows = new int[ARRAYS][LENGTH];
  private Stream stream;

  private Churn(Device device, long seed) {
    this.device = device;
    random = new SplittableRandom(seed);
    IntStream.range(0, ARRAYS).forEach(place -> arrays.add(allocate(place)));
    IntStream.range(0, 3).forEach(_ -> streams.add(device.newStream("churn")));
    stream = streams.getFirst();
  }

  /** Takes a {@link Target}, a count and a seed. */
  public static void main(String[] arguments) throws IOException {
    int operations = Integer.parseInt(arguments[1]);
    Watch watch = new Watch();
    try (Device device = Target.valueOf(arguments[0]).open(watch)) {
      Churn churn = new Churn(device, Long.parseLong(arguments[2]));
      for (int done = 1; done <= operations; done++) {
        churn.step();
        if (done % (operations / 10) == 0) {
          Footprint.print(watch);
        }
      }
      for (int place = 0; place < ARRAYS; place++) {
        churn.check(place);
        churn.close(place);
      }
    }
    watch.assertClean();
  }

  private void step() {
    int place = random.nextInt(ARRAYS);
    int length = 1 + random.nextInt(LENGTH / 2);
    int start = random.nextInt(LENGTH - length + 1);
    NdArray<Integer> part = arrays.get(place).subBuffer(start, length);
    int dice = random.nextInt(1000);
    if (dice < 5) {
      int source = random.nextInt(ARRAYS);
      Series series = Series.within(LENGTH, random);
      series.queue(stream, arrays.get(source), arrays.get(place));
      series.apply(shadows[source], shadows[place]);
    } else if (dice < 10) {
      replay(place, start, length);
    } else if (dice < 500) {
      int source = random.nextInt(ARRAYS);
      int from = random.nextInt(LENGTH - length + 1);
      stream.copy(arrays.get(source).subBuffer(from, length), part);
      System.arraycopy(shadows[source], from, shadows[place], start, length);
    } else if (dice < 700) {
      shadows[place][start] = random.nextInt();
      stream.copy(HostArray.of(shadows[place]).subBuffer(start, length), part);
    } else if (dice < 850) {
      stream.fill(part, dice);
      Arrays.fill(shadows[place], start, start + length, dice);
    } else if (dice < 950) {
      close(place);
      arrays.set(place, allocate(place));
      Arrays.fill(shadows[place], 0);
    } else if (dice < 980) {
      stream.record();
    } else {
      stepRarely(dice - 980, place);
    }
  }

  /** The recording closes with its replays in flight. */
  private void replay(int place, int start, int length) {
    int source = random.nextInt(ARRAYS);
    int value = random.nextInt();
    try (Recording recording =
        device.record(
            recorder -> {
              recorder.copy(
                  arrays.get(source).subBuffer(0, length),
                  arrays.get(place).subBuffer(start, length));
              recorder.fill(arrays.get(source).subBuffer(0, 1), value);
            })) {
      for (int times = 1 + random.nextInt(4); times > 0; times--) {
        stream.replay(recording);
        System.arraycopy(shadows[source], 0, shadows[place], start, length);
        shadows[source][0] = value;
      }
    }
  }

  private void stepRarely(int dice, int place) {
    if (dice < 10 && arrays.get(place) instanceof DeviceArray<Integer> array) {
      if (device.info().supports(Capability.KERNELS)) {
        stream.launch(Kernels.ADVANCE, LENGTH, 1, array);
        Arrays.setAll(shadows[place], i -> shadows[place][i] == 0 ? 0 : shadows[place][i] + 1);
      }
    } else if (dice < 18) {
      stream = streams.get(random.nextInt(streams.size()));
    } else if (dice == 18) {
      stream = device.newStream("churn");
      streams.set(random.nextInt(streams.size()), stream).close();
    } else if (random.nextInt(4) == 0) {
      Errand errand = Errand.values()[random.nextInt(Errand.values().length)];
      if (errand.suits(device)) {
        errand.run(stream, random);
      }
    } else {
      check(place);
    }
  }

  private NdArray<Integer> allocate(int place) {
    return place % 8 == 0 ? device.allocatePinned(INT32, LENGTH) : device.allocate(INT32, LENGTH);
  }

  private void close(int place) {
    switch (arrays.get(place)) {
      case DeviceArray<?> array -> array.close();
      case NdArray<?> array -> ((HostPinnedArray<?>) array).close();
    }
  }

  private void check(int place) {
    int[] received = new int[LENGTH];
    stream.copy(arrays.get(place), HostArray.of(received));
    assertArrayEquals(shadows[place], received);
  }
}
