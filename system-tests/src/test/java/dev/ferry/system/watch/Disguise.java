package dev.ferry.system.watch;

/** How a watched driver presents the real one. */
enum Disguise {
  /** As it is. */
  NONE,
  /** As a small device that has no optional method, and whose memory the host cannot address. */
  MINIMAL
}
