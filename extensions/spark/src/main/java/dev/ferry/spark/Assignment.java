package dev.ferry.spark;

import dev.ferry.BackendUnavailableException;
import dev.ferry.DeviceInfo;
import dev.ferry.Ferry;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.spark.resource.ResourceInformation;

/** Turns the resources that Spark gave a task into one of Ferry's devices. */
final class Assignment {
  private static final String CPU = "cpu";

  private Assignment() {}

  static DeviceInfo deviceFor(Map<String, ResourceInformation> resources) {
    DeviceInfo selected = Ferry.select();
    ResourceInformation gpus = resources.get("gpu");
    if (gpus == null || gpus.addresses().length == 0) {
      return selected;
    }
    String address = gpus.addresses()[0];
    if (selected.backend().equals(CPU) && !selectorNamesCpu()) {
      throw new BackendUnavailableException(
          "Spark assigned GPU %s to this task, but Ferry finds no GPU on this executor.%s To compute on the processor, set -Dferry.backend=cpu for the executors."
              .formatted(address, reasons()));
    }
    return among(
        Ferry.backends().stream()
            .filter(backend -> backend.name().equals(selected.backend()))
            .flatMap(backend -> backend.devices().stream())
            .toList(),
        address);
  }

  /** Returns the one of a backend's {@code devices} that {@code address} means. */
  static DeviceInfo among(List<DeviceInfo> devices, String address) {
    if (!address.strip().matches("\\d{1,9}")) {
      throw new BackendUnavailableException(
          "Spark assigned GPU '%s' to this task, but Ferry needs an index. Have the discovery script list indices, such as \"0\" and \"1\"."
              .formatted(address));
    }
    int index = Integer.parseInt(address.strip());
    if (devices.getFirst().backend().equals(CPU)) {
      // These are all the same processor, so any of them stands in.
      return devices.get(index % devices.size());
    }
    List<DeviceInfo> gpus =
        devices.stream().filter(device -> device.kind() == DeviceInfo.Kind.GPU).toList();
    List<DeviceInfo> eligible = gpus.isEmpty() ? devices : gpus;
    if (index >= eligible.size()) {
      throw new BackendUnavailableException(
          "Spark assigned GPU %s to this task, but this executor sees %s: %s. The discovery script must count from 0 among the GPUs that the executor sees, so check CUDA_VISIBLE_DEVICES."
              .formatted(index, eligible.size(), eligible));
    }
    return eligible.get(index);
  }

  private static boolean selectorNamesCpu() {
    String property = System.getProperty("ferry.backend", "");
    String selector =
        property.isBlank() ? System.getenv().getOrDefault("FERRY_BACKEND", "") : property;
    return selector.toLowerCase(Locale.ROOT).replaceAll("\\s", "").contains(CPU);
  }

  private static String reasons() {
    StringBuilder reasons = new StringBuilder();
    Ferry.backends()
        .forEach(
            backend ->
                backend
                    .unavailableReason()
                    .ifPresent(
                        reason ->
                            reasons.append(
                                " Backend '%s' is unavailable: %s"
                                    .formatted(backend.name(), reason))));
    return reasons.isEmpty()
        ? " It needs a driver, and ferry-backend-cuda or ferry-backend-opencl."
        : reasons.toString();
  }
}
