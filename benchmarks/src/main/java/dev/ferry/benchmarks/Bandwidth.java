package dev.ferry.benchmarks;

import static dev.ferry.DataType.INT8;
import static java.util.Objects.requireNonNull;

import com.google.common.math.Quantiles;
import dev.ferry.HostArray;
import dev.ferry.NdArray;
import dev.ferry.benchmarks.harness.Contender;
import dev.ferry.benchmarks.harness.Effort;
import dev.ferry.benchmarks.harness.Rig;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** The rate of one copy and its wait, at one size, in each direction. */
record Bandwidth(int byteSize, Map<Route, Double> gigabytesASecond) {
  private static final int FEWEST_COPIES = 5;

  /** Where a copy starts and ends. */
  enum Route {
    PINNED_UP("pinned up"),
    PINNED_DOWN("pinned down"),
    HEAP_UP("heap up"),
    HEAP_DOWN("heap down"),
    ON_DEVICE("on device");

    final String label;

    Route(String label) {
      this.label = label;
    }
  }

  /** Takes the median of copies of random data for at least {@code time} a route. */
  static Bandwidth measure(String selector, int byteSize, Duration time) {
    Map<Route, Double> rates = new EnumMap<>(Route.class);
    try (Rig rig = new Rig(selector, Effort.FULL)) {
      byte[] data = rig.noise(byteSize);
      NdArray<Byte> device = rig.onDevice(data, INT8, byteSize);
      NdArray<Byte> blank = rig.zeros(INT8, byteSize);
      for (Route route : Route.values()) {
        NdArray<Byte> source =
            switch (route) {
              case PINNED_UP -> rig.pinned(data);
              case HEAP_UP -> HostArray.of(data);
              case PINNED_DOWN, HEAP_DOWN, ON_DEVICE -> device;
            };
        NdArray<Byte> target =
            switch (route) {
              case PINNED_DOWN -> rig.pinned(byteSize);
              case HEAP_DOWN -> HostArray.of(new byte[byteSize]);
              case PINNED_UP, HEAP_UP, ON_DEVICE -> blank;
            };
        rig.stream().fill(target, (byte) 0);
        Contender contender =
            rig.contender(1, () -> rig.stream().copy(source, target), data, target);
        rates.put(route, byteSize / medianNanos(contender.work(), time));
        contender.check().run();
      }
    }
    return new Bandwidth(byteSize, rates);
  }

  private static double medianNanos(Runnable work, Duration time) {
    List<Long> nanos = new ArrayList<>();
    long end = System.nanoTime() + time.toNanos();
    while (nanos.size() < FEWEST_COPIES || System.nanoTime() - end < 0) {
      long start = System.nanoTime();
      work.run();
      nanos.add(Math.max(1, System.nanoTime() - start));
    }
    return Quantiles.median().compute(nanos);
  }

  double rate(Route route) {
    return requireNonNull(gigabytesASecond.get(route));
  }

  String size() {
    return byteSize < 1 << 20 ? (byteSize >> 10) + " KiB" : (byteSize >> 20) + " MiB";
  }
}
