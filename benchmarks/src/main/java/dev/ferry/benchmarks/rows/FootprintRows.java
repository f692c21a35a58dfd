package dev.ferry.benchmarks.rows;

import static dev.ferry.DataType.FLOAT64;
import static dev.ferry.benchmarks.rows.Rows.MIB;

import com.google.common.reflect.Reflection;
import com.sun.management.ThreadMXBean;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceInfo;
import dev.ferry.DeviceOptions;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.NdArray;
import dev.ferry.benchmarks.harness.Contender;
import dev.ferry.benchmarks.harness.Need;
import dev.ferry.benchmarks.harness.Rig;
import dev.ferry.benchmarks.harness.Row;
import dev.ferry.benchmarks.harness.Row.Gauge;
import dev.ferry.benchmarks.harness.Uploads;
import dev.ferry.spi.Backend;
import dev.ferry.spi.Driver;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.ServiceLoader;
import java.util.concurrent.atomic.AtomicLong;

/** What Ferry uses besides time: heap, threads and staging memory. */
final class FootprintRows {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  private static final Need MOVES_DATA =
      Need.that(device -> !Need.isIdle(device), "needs a driver that moves data");

  private FootprintRows() {}

  static List<Row> all() {
    return List.of(
        new Gauge(
            "heap",
            "Heap for a queued copy",
            Need.backend("cpu", "cuda"),
            "bytes",
            99,
            FootprintRows::heapForACopy),
        new Gauge(
            "thread-count",
            "New threads for 1,000 uploads",
            MOVES_DATA,
            "threads",
            2,
            FootprintRows::newThreads),
        new Gauge(
            "staging",
            "Staging for 256 MiB copies",
            MOVES_DATA,
            "MiB",
            64,
            FootprintRows::staging));
  }

  /** Counts what every thread allocates, once the code is compiled. */
  private static double heapForACopy(Rig rig) {
    Contender contender =
        SmallCopyRows.ferryUploads(rig, Uploads.neighbouring(rig, rig.size(1000, 20)));
    int turns = rig.size(200, 2);
    double each = 0;
    for (int pass = 0; pass < 2; pass++) {
      long before = THREADS.getTotalThreadAllocatedBytes();
      for (int i = 0; i < turns; i++) {
        contender.work().run();
      }
      each =
          (THREADS.getTotalThreadAllocatedBytes() - before)
              / (double) turns
              / contender.operations();
    }
    if (!Need.isIdle(rig.device().info())) {
      contender.check().run();
    }
    return each;
  }

  private static double newThreads(Rig rig) {
    Contender contender =
        SmallCopyRows.ferryUploads(rig, Uploads.neighbouring(rig, rig.size(1000, 20)));
    long before = THREADS.getTotalStartedThreadCount();
    contender.work().run();
    long started = THREADS.getTotalStartedThreadCount() - before;
    contender.check().run();
    return started;
  }

  /** All that the driver is asked for, pinned or not, is staging unless it holds an array. */
  private static double staging(Rig rig) {
    AtomicLong askedBytes = new AtomicLong();
    DeviceInfo info = rig.device().info();
    Backend backend = counting(info.backend(), askedBytes);
    Device device = rig.own(Ferry.open(backend, info.index(), DeviceOptions.defaults()));
    int side = rig.size(4096, 128);
    byte[] data = rig.noise(side * side * 16);
    byte[] back = new byte[data.length];
    HostArray<Double> source = HostArray.of(data).reinterpret(FLOAT64).reshape(2L * side, side);
    HostArray<Double> target = HostArray.of(back).reinterpret(FLOAT64).reshape(2L * side, side);
    DeviceArray<Double> straight = rig.own(device.allocate(FLOAT64, 2L * side, side));
    DeviceArray<Double> turned = rig.own(device.allocate(FLOAT64, side, 2L * side));
    for (NdArray<Double> array : List.of(straight, turned.transpose())) {
      Arrays.fill(back, (byte) 0);
      device.uploadStream().copy(source, array);
      device.downloadStream().copy(array, target);
      Rig.expect(data, MemorySegment.ofArray(back));
    }
    return (double) (askedBytes.get() - device.memory().reservedBytes()) / MIB;
  }

  private static Backend counting(String name, AtomicLong askedBytes) {
    Backend real =
        ServiceLoader.load(Backend.class).stream()
            .map(ServiceLoader.Provider::get)
            .filter(backend -> backend.name().equals(name))
            .findFirst()
            .orElseThrow();
    return Reflection.newProxy(
        Backend.class,
        (_, method, arguments) -> {
          Object result = call(real, method, arguments);
          return result instanceof Driver driver ? counting(driver, askedBytes) : result;
        });
  }

  private static Driver counting(Driver real, AtomicLong askedBytes) {
    return Reflection.newProxy(
        Driver.class,
        (_, method, arguments) -> {
          if (method.getName().startsWith("allocate")) {
            askedBytes.addAndGet((Long) arguments[0]);
          }
          return call(real, method, arguments);
        });
  }

  private static Object call(Object real, Method method, Object[] arguments) throws Throwable {
    try {
      return method.invoke(real, arguments);
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }
}
