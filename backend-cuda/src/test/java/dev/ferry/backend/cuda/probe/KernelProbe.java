package dev.ferry.backend.cuda.probe;

import static dev.ferry.DataType.FLOAT64;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.Kernel;

/** An application with a kernel, for forked JVMs. */
public final class KernelProbe {
  private KernelProbe() {}

  /** Prints the driver and the compiler, then the kernel's result. */
  public static void main(String[] arguments) {
    Kernel kernel =
        Kernel.builder("k").inOut("x", FLOAT64).c("x[i] = pow(x[i], 1) * M_PI;").build();
    double[] values = {1, 2};
    try (Device device = Ferry.open("cuda");
        DeviceArray<Double> x = device.copyOf(HostArray.of(values))) {
      System.out.println(device.info().driver());
      device.defaultStream().launch(kernel, x.length(), x);
      device.defaultStream().copy(x, HostArray.of(values));
    }
    System.out.println(values[1]);
  }
}
