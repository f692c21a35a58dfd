package dev.ferry.tck.bare;

import static dev.ferry.tck.rig.Kind.DEVICE;
import static dev.ferry.tck.rig.Kind.PINNED;

import dev.ferry.tck.rig.Kind;

/** The sides of a copy. Drivers have code, and often hardware, of their own for each. */
public enum Direction {
  /** From pinned to device memory. */
  UPLOAD,
  /** From device to pinned memory. */
  DOWNLOAD,
  /** Within the device. */
  ON_DEVICE;

  /** Returns where the source lies. */
  public Kind source() {
    return this == UPLOAD ? PINNED : DEVICE;
  }

  /** Returns where the target lies. */
  public Kind target() {
    return this == DOWNLOAD ? PINNED : DEVICE;
  }
}
