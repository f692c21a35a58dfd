package dev.ferry.backend.opencl;

import dev.ferry.backend.opencl.checked.Context;
import dev.ferry.backend.opencl.raw.NativeThreads;
import dev.ferry.backend.opencl.raw.PoclStack;
import org.jocl.cl_kernel;
import org.jocl.cl_program;

/** Keeps a kernel's variables within the stack of the thread on which a CPU's driver runs it. */
final class StackLimit {
  /** Half of what a Java thread has by default. */
  private static final long CALLER_STACK_BYTES = 512 << 10;

  /** The items that llvmpipe runs side by side, whatever the size of the group. */
  private static final int LANES = 8;

  private StackLimit() {}

  /**
   * Returns the most items that a group should have.
   *
   * @throws IllegalArgumentException if no group would fit
   */
  static long groupSize(Hardware hardware, Context context, cl_program program, cl_kernel kernel) {
    if (hardware.has(Quirk.LANES_ON_STACK)) {
      check(context.privateBytes(kernel), NativeThreads.stackBytes() / LANES);
    } else if (hardware.has(Quirk.GROUP_ON_STACK)) {
      long itemBytes = PoclStack.itemBytes(program.getNativePointer(), Compiler.ENTRY);
      if (itemBytes > 0) {
        long stackBytes = hardware.runsOnCaller() ? CALLER_STACK_BYTES : NativeThreads.stackBytes();
        check(itemBytes, stackBytes);
        // PoCL adds padding, and copies of variables, that are not in the count.
        return Math.max(1, stackBytes / 4 / itemBytes);
      }
    }
    return Long.MAX_VALUE;
  }

  private static void check(long itemBytes, long stackBytes) {
    long room = stackBytes - stackBytes / 16;
    if (itemBytes > room) {
      throw new IllegalArgumentException(
          ("As compiled, its local arrays take %s bytes for each item, and the driver's stack has"
                  + " room for %s. Keep large data in a device array.")
              .formatted(itemBytes, room));
    }
  }
}
