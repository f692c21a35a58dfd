package dev.ferry.backend.opencl;

import static org.junit.jupiter.api.Assumptions.abort;

import dev.ferry.BackendUnavailableException;
import java.util.Locale;

/** The OpenCL device that the tests run on. */
final class Installed {
  private Installed() {}

  /** Returns the first device. Without one the test is skipped, unless OpenCL is required. */
  static Hardware hardware() {
    try {
      return Census.devices().getFirst();
    } catch (BackendUnavailableException e) {
      if (isRequired()) {
        throw e;
      }
      return abort(e.getMessage());
    }
  }

  static boolean isRequired() {
    return System.getProperty("ferry.tck.require", "").toLowerCase(Locale.ROOT).contains("opencl");
  }

  static String driverName() {
    return hardware().info(0).driver();
  }
}
