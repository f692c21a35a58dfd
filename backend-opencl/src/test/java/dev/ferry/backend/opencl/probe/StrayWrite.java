package dev.ferry.backend.opencl.probe;

import static dev.ferry.DataType.INT32;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.Ferry;
import dev.ferry.Kernel;

/** Writes the element of a small array that its argument names, then opens the device again. */
public final class StrayWrite {
  private StrayWrite() {}

  public static void main(String[] arguments) {
    Kernel write =
        Kernel.builder("write").scalar("at", INT32).out("y", INT32).c("y[at] = 1;").build();
    try (Device device = Ferry.open("opencl");
        DeviceArray<Integer> y = device.allocate(INT32, 4)) {
      device.defaultStream().launch(write, 1, Integer.parseInt(arguments[0]), y);
    }
    Ferry.open("opencl").close();
  }
}
