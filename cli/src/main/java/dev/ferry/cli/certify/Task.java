package dev.ferry.cli.certify;

import dev.ferry.DeviceInfo;
import dev.ferry.cli.shell.DeviceFacts;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** A check to make on a device. The time may not reach to the end, so plans start with the best. */
record Task(Check check, String device) {
  /**
   * Plans the most telling steps first. The leader is a GPU if there is one, CUDA's before others.
   */
  static List<Task> plan(List<DeviceFacts> devices) {
    List<DeviceFacts> sorted =
        devices.stream().sorted(Comparator.comparing(device -> !isGpu(device))).toList();
    Set<String> seen = new HashSet<>();
    List<String> models = new ArrayList<>();
    List<String> twins = new ArrayList<>();
    sorted.forEach(device -> (seen.add(model(device)) ? models : twins).add(device.selector()));
    List<String> leader = models.stream().limit(1).toList();
    boolean realGpu =
        sorted.stream().limit(1).anyMatch(device -> isGpu(device) && !device.standIn());
    return Stream.of(
            each(List.of(Check.SELFTEST), sorted.stream().map(DeviceFacts::selector).toList()),
            each(List.of(Check.TCK, Check.BLAS), models),
            each(List.of(Check.BENCH), leader),
            each(List.of(Check.THOROUGH, Check.BANDWIDTH), realGpu ? leader : List.of()),
            each(List.of(Check.BENCH), models.stream().skip(1).toList()),
            each(List.of(Check.TCK, Check.BENCH), twins))
        .flatMap(List::stream)
        .toList();
  }

  /** Plans for selectors of which nothing is known. */
  static List<Task> planBlind(List<String> selectors) {
    return each(List.of(Check.SELFTEST, Check.TCK, Check.BLAS, Check.BENCH), selectors);
  }

  private static List<Task> each(List<Check> checks, List<String> devices) {
    return checks.stream()
        .flatMap(check -> devices.stream().map(device -> new Task(check, device)))
        .toList();
  }

  private static boolean isGpu(DeviceFacts device) {
    return device.kind() == DeviceInfo.Kind.GPU;
  }

  private static String model(DeviceFacts device) {
    return device.selector().replaceFirst(":.*", " ") + device.name();
  }
}
