package dev.ferry.backend.cuda;

import static jcuda.driver.CUevent_flags.CU_EVENT_DEFAULT;
import static jcuda.driver.CUevent_flags.CU_EVENT_DISABLE_TIMING;

import dev.ferry.Kernel;
import dev.ferry.Priority;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.CompiledKernel;
import dev.ferry.spi.Driver;
import dev.ferry.spi.Graph;
import dev.ferry.spi.GraphNode;
import dev.ferry.spi.Memory;
import dev.ferry.spi.Region;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import jcuda.driver.JCudaDriver;
import org.jspecify.annotations.Nullable;

/** An open GPU. */
final class CudaDriver implements Driver {
  private final Context context;
  private final EventPool events;
  private final EventPool timedEvents;
  private final @Nullable StridedKernels kernels;

  private CudaDriver(Context context) {
    this.context = context;
    events = new EventPool(context, CU_EVENT_DISABLE_TIMING);
    timedEvents = new EventPool(context, CU_EVENT_DEFAULT);
    // Loading may compile, wait for the device or run out of memory: none of that suits a copy.
    kernels = StridedKernels.load(context).orElse(null);
  }

  static CudaDriver open(Gpu gpu) {
    Context context = new Context(gpu);
    try {
      return new CudaDriver(context);
    } catch (RuntimeException e) {
      context.close();
      throw e;
    }
  }

  @Override
  public Memory allocate(long byteSize) {
    return DeviceMemory.allocate(context, byteSize);
  }

  @Override
  public Memory allocatePinned(long byteSize) {
    return PinnedMemory.allocate(context, byteSize);
  }

  @Override
  public Region adopt(Object handle, long byteOffset, long byteSize) {
    return ForeignMemory.adopt(context, handle, byteOffset, byteSize);
  }

  @Override
  public Memory pin(MemorySegment bytes) {
    return ForeignMemory.pin(context, bytes);
  }

  @Override
  public Optional<Memory> tryReach(Memory other) {
    return ForeignMemory.tryReach(context, other);
  }

  @Override
  public CommandQueue newQueue(String name, Priority priority) {
    return new CudaQueue(events, timedEvents, kernels, level(priority));
  }

  /** CUDA's default is its least priority, so NORMAL must lie above it for LOW to mean anything. */
  private int level(Priority priority) {
    int[] least = new int[1];
    int[] greatest = new int[1];
    context.call(
        "cuCtxGetStreamPriorityRange",
        () -> JCudaDriver.cuCtxGetStreamPriorityRange(least, greatest));
    return switch (priority) {
      case LOW -> least[0];
      case NORMAL -> (least[0] + greatest[0]) / 2;
      case HIGH -> greatest[0];
    };
  }

  @Override
  public OptionalLong freeBytes() {
    long[] free = new long[1];
    context.call("cuMemGetInfo", () -> JCudaDriver.cuMemGetInfo(free, new long[1]));
    return OptionalLong.of(free[0]);
  }

  @Override
  public CompiledKernel compile(Kernel kernel) {
    return CudaKernel.compile(context, kernel);
  }

  @Override
  public Optional<Graph> tryBuildGraph(List<GraphNode> nodes) {
    return kernels == null ? Optional.empty() : GraphBuilder.tryBuild(context, kernels, nodes);
  }

  @Override
  public List<Object> nativeHandles() {
    return context.nativeHandles();
  }

  @Override
  public void close() {
    try (context;
        events;
        timedEvents) {
      if (kernels != null) {
        kernels.close();
      }
    }
  }
}
