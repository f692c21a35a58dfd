package dev.ferry.tck.rig;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalLong;

/** What Linux says of the host's memory. Other systems say nothing. */
public final class HostMemory {
  private HostMemory() {}

  /** Returns how much this process occupies. */
  public static OptionalLong residentBytes() {
    return figure("/proc/self/status", "VmRSS:");
  }

  /** Returns how much more all processes could take. */
  public static OptionalLong availableBytes() {
    return figure("/proc/meminfo", "MemAvailable:");
  }

  private static OptionalLong figure(String file, String label) {
    try {
      return Files.readAllLines(Path.of(file), ISO_8859_1).stream()
          .filter(line -> line.startsWith(label))
          .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) * 1024)
          .findFirst();
    } catch (IOException notLinux) {
      return OptionalLong.empty();
    }
  }
}
