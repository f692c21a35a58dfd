package dev.ferry.tck.rig;

/** Where an array lives. */
public enum Kind {
  /** On the device. */
  DEVICE,
  /** In pinned host memory. */
  PINNED,
  /** In a Java array or a native segment, at any alignment. */
  PLAIN
}
