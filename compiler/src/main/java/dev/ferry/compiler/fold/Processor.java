package dev.ferry.compiler.fold;

/** What will run a fold. It decides how the work is split, and never changes the result. */
public enum Processor {
  /** The JVM's threads, which want a few long runs. */
  JVM,
  /** A driver on the host's cores, which wants enough runs to fill its work-groups. */
  CPU_DRIVER,
  /** Many thousands of threads, which want to read neighbouring elements at the same time. */
  GPU,
  /** The same in warps, whose lanes can hand values to each other. */
  WARPS
}
