package dev.ferry.cli.certify;

import com.sun.management.OperatingSystemMXBean;
import dev.ferry.cli.shell.Text;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What it takes to read the results once the machine is out of reach. The components are the JSON's
 * fields; those from Linux's own files are absent elsewhere.
 *
 * @param settings Ferry's properties, and the variables that steer the drivers
 */
record Machine(
    @Nullable String system,
    String kernel,
    @Nullable String processor,
    long memoryBytes,
    @Nullable String nvidiaDriver,
    Map<String, String> settings) {

  /** Named one by one, since reports are passed around and an environment may hold secrets. */
  private static final Pattern VARIABLES =
      Pattern.compile(
          "CUDA_(HOME|PATH|VISIBLE_DEVICES|DEVICE_ORDER|LAUNCH_BLOCKING|MODULE_LOADING)"
              + "|LD_LIBRARY_PATH|OCL_ICD_(VENDORS|FILENAMES)|POCL_DEVICES|RUSTICL_ENABLE");

  static Machine describe() {
    Map<String, String> settings = new TreeMap<>(System.getenv());
    settings.keySet().removeIf(VARIABLES.asMatchPredicate().negate());
    System.getProperties().stringPropertyNames().stream()
        .filter(name -> name.startsWith("ferry."))
        .forEach(name -> settings.put(name, System.getProperty(name)));
    OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    return new Machine(
        entry("/etc/os-release", "PRETTY_NAME"),
        system.getVersion(),
        entry("/proc/cpuinfo", "model name"),
        system.getTotalMemorySize(),
        entry("/proc/driver/nvidia/version", "NVRM version"),
        settings);
  }

  /** Returns the facts for people to read. */
  List<String> lines() {
    return Stream.concat(
            Stream.of(
                (system == null ? "Kernel " : system + ", kernel ") + kernel,
                (processor == null ? "" : processor + ", ") + Text.byteSize(memoryBytes),
                nvidiaDriver == null ? "" : nvidiaDriver),
            settings.entrySet().stream().map(Object::toString))
        .filter(line -> !line.isEmpty())
        .map(Text::oneLine)
        .toList();
  }

  private static @Nullable String entry(String file, String key) {
    try {
      return Files.readAllLines(Path.of(file)).stream()
          .filter(line -> line.startsWith(key))
          .map(line -> line.substring(key.length()).replaceAll("^[\\s:=\"]+|\"$", ""))
          .findFirst()
          .orElse(null);
    } catch (IOException _) {
      return null;
    }
  }
}
