package dev.ferry.backend.opencl;

import dev.ferry.backend.opencl.checked.Context;
import org.jocl.cl_kernel;
import org.jocl.cl_program;

/** Turns source into kernels that keep within one device's limits. */
record Compiler(Context context, long maxGroupSize, long itemsPerLaunch) {
  /** The name of the one kernel in each source. */
  static final String ENTRY = "ferry_entry";

  /**
   * Compiles a kernel whose work-groups have {@code groupSize} items, or the most that fit.
   *
   * @throws IllegalArgumentException with the compiler's log, if the source is at fault
   */
  DeviceKernel compile(String source, int groupSize) {
    cl_program program = context.build(source);
    try {
      cl_kernel kernel = context.createKernel(program, ENTRY);
      try {
        long limit = Math.min(maxGroupSize, context.maxGroupSize(kernel));
        return new DeviceKernel(
            context, kernel, Long.highestOneBit(Math.min(groupSize, limit)), itemsPerLaunch);
      } catch (RuntimeException e) {
        context.release(kernel);
        throw e;
      }
    } finally {
      // The kernel holds a reference of its own.
      context.release(program);
    }
  }
}
