package dev.ferry.compiler.fold;

import dev.ferry.DeviceInfo;
import dev.ferry.compiler.c.Style;

/** What will run a fold. It decides how the work is split, and never changes the result. */
public enum Processor {
  /** The JVM's threads, which want a few long runs. */
  JVM,
  /** A driver on the host's cores, which wants enough runs to fill its work-groups. */
  CPU_DRIVER,
  /** Many thousands of threads, which want to read neighbouring elements at the same time. */
  GPU,
  /** The same in warps, whose lanes can hand values to each other. */
  WARPS;

  /** Returns the processor of a device that compiles C. */
  public static Processor of(DeviceInfo device) {
    // Ferry's own CUDA backend gives each aligned group of 32 items to one warp.
    return device.backend().equals("cuda")
        ? WARPS
        : Style.of(device) == Style.RUNS ? CPU_DRIVER : GPU;
  }
}
