package dev.ferry.backend.opencl;

import dev.ferry.BackendUnavailableException;
import dev.ferry.DeviceException;
import dev.ferry.backend.opencl.checked.Queries;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jocl.CL;
import org.jocl.cl_device_id;
import org.jocl.cl_platform_id;
import org.jspecify.annotations.Nullable;

/**
 * The usable devices of all platforms. They are listed once, so that an index keeps its meaning.
 */
final class Census {
  private static @Nullable List<Hardware> devices;

  private Census() {}

  /**
   * Returns the devices, best first.
   *
   * @throws BackendUnavailableException if there are none
   */
  static synchronized List<Hardware> devices() {
    if (devices == null) {
      devices = Queries.survey(Census::take);
    }
    return devices;
  }

  private static List<Hardware> take(List<cl_platform_id> platforms) {
    List<Hardware> usable = new ArrayList<>();
    List<String> rejections = new ArrayList<>();
    for (cl_platform_id platform : platforms) {
      String name = "a platform";
      try {
        name = Queries.text(platform, CL.CL_PLATFORM_NAME);
        List<cl_device_id> found = Queries.devices(platform);
        if (found.isEmpty()) {
          rejections.add(name + " has no device");
        }
        for (cl_device_id device : found) {
          try {
            Hardware hardware = new Hardware(platform, device);
            hardware.defect().ifPresentOrElse(rejections::add, () -> usable.add(hardware));
          } catch (DeviceException e) {
            rejections.add("on a device of " + name + ", " + e.getMessage());
          }
        }
      } catch (DeviceException e) {
        rejections.add("on " + name + ", " + e.getMessage());
      }
    }
    if (usable.isEmpty()) {
      throw Queries.unavailable(
          "no OpenCL device is usable (" + String.join("; ", rejections) + ")");
    }
    return usable.stream().sorted(Comparator.comparingInt(Hardware::rank)).toList();
  }
}
