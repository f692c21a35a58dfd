package dev.ferry.system.lambda;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferry.Device;
import dev.ferry.Ferry;
import dev.ferry.system.Run;
import dev.ferry.system.watch.Target;

/** The devices that these tests run kernels on. */
final class Devices {
  private Devices() {}

  /** Opens a backend's first device as a user would, or skips the test. */
  static Device open(Target target) {
    Run.needsKernels(target);
    return Ferry.open(target.backend() + ":0");
  }

  /** Skips the test, unless the run is thorough or no driver has to compile the kernels. */
  static void assumeTimeToCompile(Target target) {
    assumeTrue(
        target == Target.CPU || Run.THOROUGH, "It compiles long. Add -Dferry.tck.thorough=true.");
  }
}
