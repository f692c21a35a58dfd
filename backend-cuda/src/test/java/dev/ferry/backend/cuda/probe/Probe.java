package dev.ferry.backend.cuda.probe;

import static dev.ferry.DataType.INT32;

import dev.ferry.BackendUnavailableException;
import dev.ferry.Capability;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import java.util.Arrays;

/** An application for forked JVMs. Its package is its own, so that it can run beside the module. */
public final class Probe {
  private Probe() {}

  /** Prints a transposed array, or twice over why it cannot. */
  public static void main(String[] arguments) {
    for (int attempt = 0; attempt < 2; attempt++) {
      try (Device device = Ferry.open("cuda");
          DeviceArray<Integer> rows = device.copyOf(HostArray.of(new int[] {1, 2, 3, 4, 5, 6}));
          DeviceArray<Integer> columns = device.allocate(INT32, 3, 2)) {
        int[] result = new int[6];
        device.defaultStream().copy(rows.reshape(2, 3).transpose(), columns);
        device.defaultStream().copy(columns.reshape(6), HostArray.of(result));
        System.out.println(Arrays.toString(result));
        if (arguments.length > 0) {
          System.out.println(device.info().name());
          System.out.println(device.placement().visibleDevices());
          System.out.println(device.info().unsupportedReason(Capability.KERNELS));
        }
        return;
      } catch (BackendUnavailableException e) {
        System.out.println(e.getMessage());
      }
    }
  }
}
