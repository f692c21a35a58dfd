package dev.ferry.backend.opencl;

import dev.ferry.DeviceInfo.Kind;
import java.util.Set;

/** A driver's departure from the specification that no cheap probe can find. */
enum Quirk {
  /** Two threads at once hang or crash it. */
  ONE_THREAD,

  /** A marker bears the time at which it was sent off, not that at which earlier work ended. */
  EARLY_MARKER_TIMES,

  /** {@code clEnqueueFillBuffer} has been reported to write other bytes than its pattern. */
  UNSOUND_FILLS;

  static Set<Quirk> of(String platform, Kind kind) {
    if (platform.equals("Oclgrind")) {
      return Set.of(ONE_THREAD);
    } else if (platform.equals("Apple")) {
      return Set.of(UNSOUND_FILLS);
    }
    return platform.startsWith("Intel") && kind == Kind.GPU ? Set.of(EARLY_MARKER_TIMES) : Set.of();
  }
}
