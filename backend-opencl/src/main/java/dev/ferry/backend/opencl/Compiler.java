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
   * @throws IllegalArgumentException with the compiler's log, if the source is at fault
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
      // The kernel holds a reference of its own.
      context.release(program);
      long limit = Math.min(hardware.maxGroupSize(), context.maxGroupSize(kernel));
      return new DeviceKernel(
          context,
          kernel,
          argumentCount,
          Long.highestOneBit(Math.min(groupSize, limit)),
          itemsPerLaunch);
    } catch (RuntimeException e) {
      context.release(kernel);
      throw e;
    }
  }
}
