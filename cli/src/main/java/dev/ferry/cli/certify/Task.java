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
  private static final List<Check> ON_EVERY_DEVICE =
      List.of(Check.SELFTEST, Check.TCK, Check.BENCH);

  /** Plans one device in depth, a CUDA GPU if there is one; a second of any model comes last. */
  static List<Task> plan(List<DeviceFacts> devices) {
    List<DeviceFacts> sorted =
        devices.stream().sorted(Comparator.comparing(device -> !isGpu(device))).toList();
    if (sorted.isEmpty()) {
      return List.of();
    }
    DeviceFacts first = sorted.getFirst();
    Set<String> models = new HashSet<>(Set.of(model(first)));
    List<String> others = new ArrayList<>();
    List<String> twins = new ArrayList<>();
    for (DeviceFacts device : sorted.subList(1, sorted.size())) {
      (models.add(model(device)) ? others : twins).add(device.selector());
    }
    List<Check> inDepth =
        isGpu(first) && !first.standIn() ? List.of(Check.BANDWIDTH, Check.THOROUGH) : List.of();
    return Stream.of(
            each(ON_EVERY_DEVICE, List.of(first.selector())),
            each(inDepth, List.of(first.selector())),
            each(List.of(Check.SELFTEST), others),
            each(List.of(Check.SELFTEST), twins),
            each(List.of(Check.TCK, Check.BENCH), others),
            each(List.of(Check.TCK, Check.BENCH), twins))
        .flatMap(List::stream)
        .toList();
  }

  /** Plans for selectors of which nothing is known. */
  static List<Task> planBlind(List<String> selectors) {
    return each(ON_EVERY_DEVICE, selectors);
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
