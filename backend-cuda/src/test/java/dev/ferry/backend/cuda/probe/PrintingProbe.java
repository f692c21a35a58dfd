package dev.ferry.backend.cuda.probe;

import dev.ferry.Device;
import dev.ferry.Ferry;
import dev.ferry.Kernel;

/** An application whose kernel prints, for forked JVMs. */
public final class PrintingProbe {
  private PrintingProbe() {}

  /** Prints a line from the kernel, then one from Java, twice. */
  public static void main(String[] arguments) {
    Kernel kernel = Kernel.builder("k").c("if (i == 2) printf(\"item %lld\\n\", i * 1LL);").build();
    try (Device device = Ferry.open("cuda")) {
      device.defaultStream().launch(kernel, 5);
      device.defaultStream().synchronize();
      System.out.println("synchronized");
      device.defaultStream().launch(kernel, 5);
      device.defaultStream().record().await();
      System.out.println("awaited");
    }
  }
}
