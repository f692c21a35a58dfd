import static dev.ferry.DataType.FLOAT64;
import static dev.ferry.DataType.INT8;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.ExactSum;
import dev.ferry.Ferry;
import dev.ferry.HostPinnedArray;
import dev.ferry.Stream;
import dev.ferry.mpi.Exchange;
import dev.ferry.mpi.Grid;
import dev.ferry.mpi.Mpi;
import dev.ferry.mpi.World;
import java.util.Locale;
import java.util.stream.LongStream;

/** What speed.c measures, on two ranks. Each line is a name and the median microseconds a call. */
record Speed(World world, Device device, double seconds) {
  private static final int SIDE = 128;

  public static void main(String[] arguments) {
    Mpi.run(
        world -> {
          try (Device device = Ferry.open()) {
            Speed speed = new Speed(world, device, Double.parseDouble(arguments[0]));
            speed.pingPong("small", 8, 8, 50);
            speed.pingPong("large", 1 << 20, 1 << 20, 5);
            // The cpu backend asks for huge pages from this size on.
            speed.pingPong("huge", 2 << 20, 1 << 20, 5);
            speed.halo();
            ExactSum part = ExactSum.of(1.0 / 3);
            speed.measure("sum", () -> world.sum(part), 50, 1);
          }
        });
  }

  private void pingPong(String name, int arrayBytes, int messageBytes, int batch) {
    Stream stream = device.defaultStream();
    try (HostPinnedArray<Byte> array = device.allocatePinned(INT8, arrayBytes)) {
      HostPinnedArray<Byte> message = array.subBuffer(0, messageBytes);
      stream.fill(message, (byte) 1);
      Runnable roundTrip =
          () -> {
            if (world.rank() == 0) {
              world.send(stream, message, 1);
            }
            world.receive(stream, message, 1 - world.rank());
            if (world.rank() == 1) {
              world.send(stream, message, 0);
            }
          };
      measure(name, roundTrip, batch, 0.5);
    }
  }

  private void halo() {
    Stream stream = device.computeStream();
    Grid grid = world.grid(2 * SIDE, SIDE, SIDE).periodic(0, 1, 2);
    try (DeviceArray<Double> field = device.allocate(FLOAT64, SIDE + 2, SIDE + 2, SIDE + 2);
        Exchange halo = grid.halo(stream, field, 1)) {
      stream.fill(field, 1.0);
      Runnable exchange =
          () -> {
            halo.run();
            stream.synchronize();
          };
      measure("halo", exchange, 2, 1);
    }
  }

  /** The first half of the time warms up. */
  private void measure(String name, Runnable call, int batch, double share) {
    LongStream.Builder times = LongStream.builder();
    long end = System.nanoTime() + (long) (seconds * 1e9);
    for (boolean more = true; more; ) {
      long start = System.nanoTime();
      for (int k = 0; k < batch; k++) {
        call.run();
      }
      long now = System.nanoTime();
      if (end - now < seconds * 1e9 / 2) {
        times.add(now - start);
      }
      more = world.sum(ExactSum.of(now < end || world.rank() > 0 ? 0 : 1)).equals(ExactSum.ZERO);
    }
    if (world.rank() == 0) {
      long[] sorted = times.build().sorted().toArray();
      System.out.printf(Locale.ROOT, "%s %.3f%n", name, sorted[sorted.length / 2] * share / batch / 1e3);
    }
  }
}
