package dev.ferry.benchmarks;

import static dev.ferry.benchmarks.Report.format;

import dev.ferry.Device;
import dev.ferry.DeviceInfo;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.Ferry;
import dev.ferry.benchmarks.Bandwidth.Route;
import dev.ferry.benchmarks.harness.Need;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code ferry bandwidth}. */
@Command(name = "bandwidth", description = "Measure GB/s by size and direction, and plot it.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class BandwidthCommand implements Callable<Integer> {
  private static final int SMALLEST = 1 << 10;

  @Spec private CommandSpec spec;

  @Option(
      names = "--out",
      paramLabel = "FILE",
      description = "Where the plot goes (default: ${DEFAULT-VALUE}).")
  private Path plot = Path.of("bandwidth.svg");

  @Option(
      names = "--max-mib",
      paramLabel = "SIZE",
      converter = Amount.Mebibytes.class,
      defaultValue = "256",
      description = "Sizes grow fourfold from 1 KiB up to this, in MiB or as 512K (default: 256).")
  private long maxBytes;

  @Option(
      names = "--millis",
      paramLabel = "TIME",
      converter = Amount.Millis.class,
      description = "The least time for each figure, in ms or as 0.5s (default: ${DEFAULT-VALUE}).")
  private long millis = 100;

  /** For picocli. */
  public BandwidthCommand() {}

  @Override
  public Integer call() throws IOException {
    checkOptions();
    // While one device stays open, those of the measurements share its driver's context.
    try (Device opened = Ferry.open()) {
      return run(opened.info());
    }
  }

  private int run(DeviceInfo device) throws IOException {
    if (Need.isIdle(device)) {
      throw new IllegalArgumentException(device + " moves no data, so it has no bandwidth.");
    }
    String method =
        Need.isStandIn(device)
            ? "This driver is a stand-in: no figure here is a GPU's."
            : "GB/s of one copy and its wait; the median of repeated copies of the same arrays.";
    PrintWriter out = spec.commandLine().getOut();
    out.printf("%s, %s%n%s%n%n", device, device.driver(), method);
    out.println(line("Size", route -> route.label));
    List<Bandwidth> points = measure(device, out);
    Files.writeString(plot, Plot.svg(device.toString(), method, points));
    out.printf("%nThe plot is in %s.%n", plot);
    return 0;
  }

  private void checkOptions() {
    if (maxBytes < SMALLEST || maxBytes > 1 << 30) {
      throw new IllegalArgumentException(
          "--max-mib is " + maxBytes + " bytes, not from 1 KiB to 1,024 MiB.");
    }
    if (millis < 0 || millis > Integer.MAX_VALUE) {
      throw new IllegalArgumentException("--millis cannot be negative, or weeks long: " + millis);
    }
    Path folder = plot.toAbsolutePath().getParent();
    if (folder == null || Files.isDirectory(plot) || !Files.isDirectory(folder)) {
      throw new IllegalArgumentException(
          "--out is " + plot + ". It must name a file in a folder that exists.");
    }
  }

  private List<Bandwidth> measure(DeviceInfo device, PrintWriter out) {
    String selector = device.selector();
    Duration time = Duration.ofMillis(millis);
    // Thrown away, so that the first size is not timed in the interpreter.
    Bandwidth.measure(selector, SMALLEST, time.multipliedBy(3));
    List<Bandwidth> points = new ArrayList<>();
    for (long size = SMALLEST; size <= maxBytes; size *= 4) {
      try {
        Bandwidth point = Bandwidth.measure(selector, (int) size, time);
        points.add(point);
        out.println(line(point.size(), route -> format("%.2f", point.rate(route))));
      } catch (DeviceOutOfMemoryException | OutOfMemoryError e) {
        out.println("No room for larger copies: " + e.getMessage());
        break;
      }
    }
    return points;
  }

  private static String line(String size, Function<Route, String> cell) {
    return format("%7s", size)
        + Arrays.stream(Route.values())
            .map(route -> format("%13s", cell.apply(route)))
            .collect(Collectors.joining());
  }
}
