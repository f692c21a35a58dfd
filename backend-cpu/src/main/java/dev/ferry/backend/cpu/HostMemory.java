package dev.ferry.backend.cpu;

import com.sun.management.OperatingSystemMXBean;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What the operating system says about its memory. */
final class HostMemory {
  /** The machine's, or the container's limit. */
  private static final long TOTAL =
      ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getTotalMemorySize();

  private static final long MARGIN = TOTAL / 32;
  private static final Pattern AVAILABLE = Pattern.compile("MemAvailable:\\s+(\\d+) kB");
  private static final Pattern RESIDENT = Pattern.compile("RssAnon:\\s+(\\d+) kB");

  private HostMemory() {}

  /** Returns the most that devices may hold, which leaves the Java heap room to grow. */
  static long capacity() {
    return TOTAL - Math.min(Runtime.getRuntime().maxMemory(), TOTAL / 4) - MARGIN;
  }

  /**
   * Returns how much the system could back beyond {@code held} bytes, given what other programs use
   * now. Only Linux tells; elsewhere there is swap, and the capacity is the only bound.
   */
  static long room(long held) {
    OptionalLong available = read("/proc/meminfo", AVAILABLE);
    if (available.isEmpty()) {
      return Long.MAX_VALUE;
    }
    // Held pages that were never written are still counted as available.
    long offHeap =
        read("/proc/self/status", RESIDENT).orElse(0) - Runtime.getRuntime().totalMemory();
    long unwritten = held - Math.clamp(offHeap, 0, held);
    return available.getAsLong() - unwritten - MARGIN;
  }

  private static OptionalLong read(String file, Pattern figure) {
    try (InputStream in = new FileInputStream(file)) {
      Matcher kibibytes =
          figure.matcher(new String(in.readAllBytes(), StandardCharsets.ISO_8859_1));
      return kibibytes.find()
          ? OptionalLong.of(Long.parseLong(kibibytes.group(1)) << 10)
          : OptionalLong.empty();
    } catch (IOException absent) {
      return OptionalLong.empty();
    }
  }
}
