package dev.ferry.backend.opencl.probe;

import static dev.ferry.DataType.INT32;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.Ferry;
import dev.ferry.Kernel;

/** Runs its argument as a kernel's body on four integers {@code y}, then opens the device again. */
public final class Launch {
  private Launch() {}

  public static void main(String[] arguments) {
    Kernel kernel = Kernel.builder("given").out("y", INT32).c(arguments[0]).build();
    try (Device device = Ferry.open("opencl");
        DeviceArray<Integer> y = device.allocate(INT32, 4)) {
      device.defaultStream().launch(kernel, 1, y);
    }
    Ferry.open("opencl").close();
  }
}
