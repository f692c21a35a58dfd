package dev.ferry.backend.opencl;

import dev.ferry.Kernel;
import dev.ferry.Priority;
import dev.ferry.backend.opencl.checked.Context;
import dev.ferry.backend.opencl.raw.ExitGuard;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.CompiledKernel;
import dev.ferry.spi.Driver;
import dev.ferry.spi.Memory;
import dev.ferry.spi.Region;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;
import org.jocl.CL;
import org.jocl.cl_command_queue;
import org.jspecify.annotations.Nullable;

/** An open OpenCL device, with a context of its own. */
final class OpenClDriver implements Driver {
  private static final int CL_QUEUE_PRIORITY_HIGH_KHR = 1;
  private static final int CL_QUEUE_PRIORITY_LOW_KHR = 4;

  private final Hardware hardware;
  private final Tuning tuning;
  private final Context context;
  private final DeviceClock clock;
  private final Compiler compiler;
  private final StridedKernels strided;
  private final Allocator allocator;

  private OpenClDriver(Hardware hardware, Tuning tuning, Context context) {
    this.hardware = hardware;
    this.tuning = tuning;
    this.context = context;
    compiler = new Compiler(context, hardware, tuning.itemsPerLaunch());
    strided = new StridedKernels(hardware, compiler, tuning);
    clock = new DeviceClock(hardware, context);
    try {
      allocator = new Allocator(context, hardware.totalBytes(), hardware.pinnedFlags(), tuning);
    } catch (RuntimeException e) {
      clock.close();
      throw e;
    }
  }

  static OpenClDriver open(Hardware hardware, Tuning tuning) {
    if (hardware.has(Quirk.COMPILES_LATE)) {
      ExitGuard.hold();
    }
    Context context = null;
    try {
      context = hardware.newContext();
      return new OpenClDriver(hardware, tuning, context);
    } catch (RuntimeException e) {
      release(hardware, context);
      throw e;
    }
  }

  private static void release(Hardware hardware, @Nullable Context context) {
    try {
      if (context != null) {
        context.release();
      }
    } finally {
      if (hardware.has(Quirk.COMPILES_LATE)) {
        ExitGuard.release();
      }
    }
  }

  @Override
  public Memory allocate(long byteSize) {
    return allocator.device(byteSize);
  }

  @Override
  public Memory allocatePinned(long byteSize) {
    return allocator.pinned(byteSize);
  }

  @Override
  public Region adopt(Object handle, long byteOffset, long byteSize) {
    return ForeignBuffers.adopt(context, handle, byteOffset, byteSize);
  }

  /** OpenCL has no call that locks the caller's pages, and leaves that to each transfer. */
  @Override
  public Memory pin(MemorySegment bytes) {
    return OpenClMemory.onHost(bytes);
  }

  @Override
  public Optional<Memory> tryReach(Memory other) {
    return other.segment().map(OpenClMemory::onHost);
  }

  @Override
  public CommandQueue newQueue(String name, Priority priority) {
    long flags = clock.runs() ? CL.CL_QUEUE_PROFILING_ENABLE : 0;
    cl_command_queue handle =
        priority == Priority.NORMAL || !hardware.hasPriorities()
            ? context.createQueue(flags)
            : context.createQueue(
                flags,
                priority == Priority.HIGH ? CL_QUEUE_PRIORITY_HIGH_KHR : CL_QUEUE_PRIORITY_LOW_KHR);
    return new OpenClQueue(hardware, tuning, new InOrderQueue(context, handle), strided, clock);
  }

  @Override
  public CompiledKernel compile(Kernel kernel) {
    return new UserKernel(compiler, kernel);
  }

  @Override
  public List<Object> nativeHandles() {
    return List.of(context.handle().getNativePointer(), context.handle());
  }

  @Override
  public void close() {
    try (clock;
        allocator;
        strided) {
      // Each is closed, whatever the others throw.
    } finally {
      release(hardware, context);
    }
  }
}
