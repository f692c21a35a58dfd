package dev.ferry.backend.opencl;

import dev.ferry.backend.opencl.checked.Context;
import dev.ferry.backend.opencl.checked.QueueCalls;
import org.jocl.cl_kernel;
import org.jspecify.annotations.Nullable;

/**
 * A compiled kernel that is told the 64-bit bounds of its items. Its group size is fixed: left to
 * the driver, a prime count gets groups of one, and PoCL compiles for each size.
 */
final class DeviceKernel implements AutoCloseable {
  /** Sets the arguments for the launch that starts at item {@code first}, which may be the end. */
  interface Arguments {
    void set(ArgumentSlots slots, long first);
  }

  private final Context context;
  private final cl_kernel kernel;
  private final ArgumentSlots slots;
  private final long groupSize;
  private final long itemsPerLaunch;
  private final @Nullable WidestLaunch widest;

  DeviceKernel(Compiler compiler, cl_kernel kernel, int argumentCount, long groupSize) {
    this.kernel = kernel;
    this.groupSize = groupSize;
    context = compiler.context();
    slots = new ArgumentSlots(kernel.getNativePointer(), argumentCount);
    if (compiler.hardware().has(Quirk.UNSOUND_WIDENING)) {
      itemsPerLaunch = Math.min(compiler.itemsPerLaunch(), WidestLaunch.GROUPS * groupSize);
      widest = new WidestLaunch(context);
    } else {
      itemsPerLaunch = compiler.itemsPerLaunch();
      widest = null;
    }
  }

  long groupSize() {
    return groupSize;
  }

  /** Arguments are the state of the one {@code cl_kernel} until it is queued, hence the lock. */
  synchronized void launch(InOrderQueue queue, long items, Arguments arguments) {
    long handle = kernel.getNativePointer();
    if (widest != null && !widest.isDone()) {
      widest.precede(
          queue,
          own -> {
            arguments.set(slots, items);
            own.launch(handle, WidestLaunch.GROUPS, groupSize);
          });
    }
    QueueCalls calls = queue.calls();
    for (long left = items; left > 0; left -= itemsPerLaunch) {
      arguments.set(slots, items - left);
      calls.launch(handle, Math.ceilDiv(Math.min(left, itemsPerLaunch), groupSize), groupSize);
    }
  }

  @Override
  public synchronized void close() {
    try (widest) {
      context.release(kernel);
    }
  }
}
