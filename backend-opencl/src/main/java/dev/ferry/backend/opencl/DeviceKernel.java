package dev.ferry.backend.opencl;

import dev.ferry.backend.opencl.checked.Context;
import dev.ferry.backend.opencl.checked.QueueCalls;
import org.jocl.cl_kernel;

/**
 * A compiled kernel that is told the 64-bit bounds of its items. Its group size is fixed: left to
 * the driver, a prime count gets groups of one, and PoCL compiles for each size.
 */
final class DeviceKernel implements AutoCloseable {
  /** Sets the arguments for the launch that starts at item {@code first}. */
  interface Arguments {
    void set(ArgumentSlots slots, long first);
  }

  private final Context context;
  private final cl_kernel kernel;
  private final ArgumentSlots slots;
  private final long groupSize;
  private final long itemsPerLaunch;

  DeviceKernel(
      Context context, cl_kernel kernel, int argumentCount, long groupSize, long itemsPerLaunch) {
    this.context = context;
    this.kernel = kernel;
    this.groupSize = groupSize;
    this.itemsPerLaunch = itemsPerLaunch;
    slots = new ArgumentSlots(kernel.getNativePointer(), argumentCount);
  }

  long groupSize() {
    return groupSize;
  }

  /** Arguments are the state of the one {@code cl_kernel} until it is queued, hence the lock. */
  synchronized void launch(QueueCalls calls, long items, Arguments arguments) {
    long handle = kernel.getNativePointer();

    for (long left = items; left > 0; left -= itemsPerLaunch) {
      arguments.set(slots, items - left);
      calls.launch(handle, Math.ceilDiv(Math.min(left, itemsPerLaunch), groupSize), groupSize);
    }
  }

  @Override
  public void close() {
    context.release(kernel);
  }
}
