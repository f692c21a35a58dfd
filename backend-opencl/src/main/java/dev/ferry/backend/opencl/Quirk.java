package dev.ferry.backend.opencl;

import dev.ferry.DeviceInfo.Kind;
import java.util.Set;

/** A driver's departure from the specification that no cheap probe can find. */
enum Quirk {
  /** Two threads at once hang or crash it. */
  ONE_THREAD,

  /** A marker may bear a time from before the end of the work that it follows. */
  EARLY_MARKER_TIMES,

  /** {@code clEnqueueFillBuffer} has been reported to write other bytes than its pattern. */
  UNSOUND_FILLS,

  /** A rect copy with a pitch that is no multiple of 4 becomes one transfer for each row. */
  SLOW_ODD_PITCHES,

  /** Its threads compile a kernel when it is due to run, and crash if the process exits then. */
  COMPILES_LATE,

  /** It may abort if a kernel is launched wider than ever before while other launches of it run. */
  UNSOUND_WIDENING,

  /** A work-group's variables all lie on one thread's stack, and their size is not reported. */
  GROUP_ON_STACK,

  /** The variables of as many items as a vector has lanes lie on one thread's stack. */
  LANES_ON_STACK;

  static Set<Quirk> of(String platform, Kind kind) {
    if (platform.equals("Oclgrind")) {
      return Set.of(ONE_THREAD);
    } else if (platform.equals("Apple")) {
      return Set.of(UNSOUND_FILLS);
    } else if (platform.startsWith("NVIDIA")) {
      return Set.of(EARLY_MARKER_TIMES);
    } else if (platform.startsWith("AMD Accelerated") && kind == Kind.GPU) {
      return Set.of(SLOW_ODD_PITCHES);
    } else if (platform.equals("Portable Computing Language") && kind == Kind.CPU) {
      return Set.of(COMPILES_LATE, UNSOUND_WIDENING, GROUP_ON_STACK);
    } else if (platform.equals("rusticl") && kind == Kind.CPU) {
      return Set.of(COMPILES_LATE, LANES_ON_STACK);
    }
    return platform.startsWith("Intel") && kind == Kind.GPU ? Set.of(EARLY_MARKER_TIMES) : Set.of();
  }
}
