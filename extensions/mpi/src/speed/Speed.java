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

/** What speed.c measures, on two ranks. Each line is a name and the best batch's microseconds. */
record Speed(World world, Device device, double seconds) {
  private static final int SIDE = 128;

  public static void main(String[] arguments) {
    Mpi.run(
        world -> {
          try (Device device = Ferry.open()) {
            Speed speed = new Speed(world, device, Double.parseDouble(arguments[0]));
            speed.pingPong("small", 8, 50);
            speed.pingPong("large", 1 << 20, 5);
            speed.halo();
            ExactSum part = ExactSum.of(1.0 / 3);
            speed.measure("sum", () -> world.sum(part), 50, 1);
          }
        });
  }

  private void pingPong(String name, int byteSize, int batch) {
    Stream stream = device.defaultStream();
    try (HostPinnedArray<Byte> message = device.allocatePinned(INT8, byteSize)) {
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

  private void measure(String name, Runnable call, int batch, double share) {
    long best = Long.MAX_VALUE;
    long end = System.nanoTime() + (long) (seconds * 1e9);
    for (boolean more = true; more; ) {
      long start = System.nanoTime();
      for (int k = 0; k < batch; k++) {
        call.run();
      }
      long now = System.nanoTime();
      best = Math.min(best, now - start);
      more = world.sum(ExactSum.of(now < end ? 0 : 1)).equals(ExactSum.ZERO);
    }
    if (world.rank() == 0) {
      System.out.printf(Locale.ROOT, "%s %.3f%n", name, best * share / batch / 1e3);
    }
  }
}
