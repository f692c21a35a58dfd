package dev.ferry.backend.opencl;

import dev.ferry.backend.opencl.checked.Context;
import org.jocl.cl_kernel;
import org.jocl.cl_program;

/** Turns source into kernels that keep within one device's limits. */
record Compiler(Context context, Hardware hardware, long itemsPerLaunch) {
  /** The name of the one kernel in each source. */
  static final String ENTRY = "ferry_entry";

  /**
   * Compiles a kernel of up to {@code argumentCount} arguments, whose work-groups have {@code
   * groupSize} items, or the most that fit.
   *
   * @throws IllegalArgumentException with the compiler's log, if the source is at fault, or if one
   *     item's variables do not fit
   */
  DeviceKernel compile(String source, int argumentCount, int groupSize) {
    cl_program program = context.build(source, hardware.buildOptions());
    cl_kernel kernel;
    try {
      kernel = context.createKernel(program, ENTRY);
    } catch (RuntimeException e) {
      context.release(program);
      throw e;
    }
    try {
      long limit;
      try {
        limit =
            Math.min(
                context.maxGroupSize(kernel),
                StackLimit.groupSize(hardware, context, program, kernel));
      } finally {
        // The kernel holds a reference of its own.
        context.release(program);
      }
      limit = Math.min(limit, hardware.maxGroupSize());
      return new DeviceKernel(
          this, kernel, argumentCount, Long.highestOneBit(Math.min(groupSize, limit)));
    } catch (RuntimeException e) {
      context.release(kernel);
      throw e;
    }
  }
}
