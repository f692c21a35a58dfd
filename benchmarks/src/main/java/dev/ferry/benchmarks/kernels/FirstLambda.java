package dev.ferry.benchmarks.kernels;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.Stream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.Arrays;

/** The time from a JVM's first call of {@code forEach} until its work is done. */
public final class FirstLambda {
  private static final int ITEMS = 1000;

  private FirstLambda() {}

  /** Returns the time in a new JVM with default options, on a device that is already open. */
  public static double millis(String selector) {
    ProcessBuilder jvm =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "--enable-native-access=ALL-UNNAMED",
            "-XX:-UsePerfData",
            "-cp",
            System.getProperty("java.class.path"),
            FirstLambda.class.getName(),
            selector);
    try {
      Process process = jvm.redirectError(Redirect.INHERIT).start();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      if (process.onExit().join().exitValue() != 0) {
        throw new IllegalStateException("The JVM that ran it failed");
      }
      return Long.parseLong(output.lines().toList().getLast()) / 1e6;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Prints the nanoseconds on the device that the argument selects. */
  public static void main(String[] arguments) {
    float[] data = new float[ITEMS];
    Arrays.fill(data, 2);
    try (Device device = Ferry.open(arguments[0]);
        DeviceArray<Float> x = device.copyOf(HostArray.of(data));
        DeviceArray<Float> y = device.copyOf(HostArray.of(data))) {
      Stream stream = device.defaultStream();
      stream.synchronize();
      long start = System.nanoTime();
      stream.forEach(ITEMS, i -> y.set(i, 3 * x.get(i) + y.get(i)));
      stream.synchronize();
      long nanos = System.nanoTime() - start;
      stream.copy(y, HostArray.of(data));
      for (float value : data) {
        if (value != 8) {
          throw new IllegalStateException("Wrong data arrived: " + value + ", not 8");
        }
      }
      System.out.println(nanos);
    }
  }
}
