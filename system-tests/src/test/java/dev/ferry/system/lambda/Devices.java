package dev.ferry.system.lambda;

import dev.ferry.Device;
import dev.ferry.Ferry;
import dev.ferry.system.Run;
import dev.ferry.system.watch.Target;

/** The devices that these tests run kernels on. */
final class Devices {
  private Devices() {}

  /** Opens a backend's first device as a user would, or skips the test. */
  static Device open(Target target) {
    Run.needs(target);
    return Ferry.open(target.backend() + ":0");
  }
}
