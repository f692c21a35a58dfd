package dev.ferry.backend.opencl;

import dev.ferry.BackendUnavailableException;
import dev.ferry.tck.runner.Required;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;

/** The OpenCL device that the tests run on. */
final class Installed {
  private Installed() {}

  /** Returns the first device. Without one the test is skipped, unless OpenCL is required. */
  static Hardware hardware() {
    try {
      return Census.devices().getFirst();
    } catch (BackendUnavailableException e) {
      return Required.failOrSkip(OpenClBackend.NAME, String.valueOf(e.getMessage()));
    }
  }

  static boolean hasLibrary(String name) {
    try {
      SymbolLookup.libraryLookup(name, Arena.global());
      return true;
    } catch (IllegalArgumentException _) {
      return false;
    }
  }

  static String driverName() {
    return hardware().info(0).driver();
  }
}
