package dev.ferry.system;

import dev.ferry.BackendUnavailableException;
import dev.ferry.Capability;
import dev.ferry.Ferry;
import dev.ferry.system.watch.Target;
import dev.ferry.tck.runner.Required;
import java.util.logging.Level;
import java.util.logging.Logger;

/** The settings of this run of the tests, which are the TCK's. */
public final class Run {
  public static final long SEED = Long.parseLong(System.getProperty("ferry.tck.seed", "1").strip());
  public static final boolean THOROUGH = Boolean.getBoolean("ferry.tck.thorough");

  /** Set by scripts/soak. */
  private static final boolean SOAK = Boolean.getBoolean("soak");

  /** Held, because a logger that is collected forgets its level. */
  private static final Logger LOG = Logger.getLogger("dev.ferry");

  static {
    // These tests leave arrays open and fail devices by the thousand, on purpose.
    LOG.setLevel(Level.SEVERE);
  }

  private Run() {}

  /** Returns the size for this kind of run. */
  public static int times(int quick, int thorough, int soak) {
    return SOAK ? soak : THOROUGH ? thorough : quick;
  }

  /** Skips the test if the target's backend is absent, unless {@code ferry.tck.require} has it. */
  public static void needs(Target target) {
    try {
      Ferry.select(target.backend() + ":0");
    } catch (BackendUnavailableException e) {
      Required.failOrSkip(target.backend(), e.getMessage());
    }
  }

  /** Does as {@link #needs} does, and the same if the device has no kernels, as without NVRTC. */
  public static void needsKernels(Target target) {
    needs(target);
    Ferry.select(target.backend() + ":0")
        .unsupportedReason(Capability.KERNELS)
        .ifPresent(reason -> Required.failOrSkip(target.backend(), reason));
  }
}
