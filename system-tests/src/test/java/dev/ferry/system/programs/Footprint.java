package dev.ferry.system.programs;

import com.google.gson.Gson;
import dev.ferry.tck.probe.Watch;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * What the process holds at one moment.
 *
 * @param residentBytes 0 where the system does not say
 * @param threads the system's count, which has drivers' threads too, else the JVM's
 */
public record Footprint(long heapBytes, long residentBytes, long threads, long driverObjects) {
  private static final Path STATUS = Path.of("/proc/self/status");

  /** Prints the footprint now, as a line of JSON. */
  static void print(Watch watch) throws IOException {
    System.gc();
    String status = Files.exists(STATUS) ? Files.readString(STATUS) : "";
    Footprint now =
        new Footprint(
            ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed(),
            figure(status, "RssAnon").orElse(0L) << 10,
            figure(status, "Threads").orElse((long) Thread.activeCount()),
            watch.openObjects());
    System.out.println(new Gson().toJson(now));
  }

  private static Optional<Long> figure(String status, String name) {
    return Pattern.compile(name + ":\\s+(\\d+)")
        .matcher(status)
        .results()
        .findFirst()
        .map(match -> Long.valueOf(match.group(1)));
  }
}
