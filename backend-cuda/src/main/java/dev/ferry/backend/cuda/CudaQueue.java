package dev.ferry.backend.cuda;

import static jcuda.driver.CUstream_flags.CU_STREAM_NON_BLOCKING;

import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.CompiledKernel;
import dev.ferry.spi.Graph;
import dev.ferry.spi.KernelArgument;
import dev.ferry.spi.Marker;
import dev.ferry.spi.Memory;
import dev.ferry.spi.Region;
import dev.ferry.spi.TimedMarker;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;
import org.jspecify.annotations.Nullable;

/** A stream that does not wait for the default stream, which other code may be using. */
final class CudaQueue implements CommandQueue {
  private final Context context;
  private final EventPool events;
  private final EventPool timedEvents;
  private final @Nullable StridedKernels kernels;
  private final CUstream stream = new CUstream();
  private final long handle;
  private final Launcher launcher;
  private final Copy copy = new Copy();

  CudaQueue(
      EventPool events, EventPool timedEvents, @Nullable StridedKernels kernels, int priority) {
    this.events = events;
    this.timedEvents = timedEvents;
    this.kernels = kernels;
    context = events.context();
    context.create(
        "cuStreamCreateWithPriority",
        () -> JCudaDriver.cuStreamCreateWithPriority(stream, CU_STREAM_NON_BLOCKING, priority));
    handle = Handles.raw(stream);
    launcher = new Launcher(context.gpu(), this::launchBlocks);
  }

  @Override
  public void copy(
      Memory source, long sourceOffset, Memory target, long targetOffset, long byteSize) {
    copy.source = CudaMemory.address(source, sourceOffset);
    copy.target = CudaMemory.address(target, targetOffset);
    copy.byteSize = byteSize;
    context.queue("cuMemcpyAsync", copy);
  }

  @Override
  public boolean tryCopy(Region source, Region target) {
    if (source.memory() instanceof PinnedMemory || target.memory() instanceof PinnedMemory) {
      return PitchedCopies.tryCopy(context, stream, source, target);
    }
    if (kernels != null) {
      kernels.copy(launcher, source, target);
    }
    return kernels != null;
  }

  @Override
  public boolean tryFill(Region target, byte[] pattern) {
    if (Memsets.tryFill(context, stream, target, pattern)) {
      return true;
    }
    if (kernels != null) {
      kernels.fill(launcher, target, pattern);
    }
    return kernels != null;
  }

  @Override
  public void launch(CompiledKernel kernel, long workItems, List<KernelArgument> arguments) {
    launcher.launch((CudaKernel) kernel, workItems, arguments);
  }

  /**
   * The driver may need memory for the threads' stacks. Without it, nothing is queued or harmed.
   */
  private void launchBlocks(long function, int blocks, MemorySegment parameters) {
    Status.checkCreated(
        "cuLaunchKernel",
        context.queueStatus(
            () ->
                Downcalls.cuLaunchKernel(function, blocks, Launcher.THREADS, handle, parameters)));
  }

  @Override
  public void replay(Graph graph) {
    ((CudaGraph) graph).launch(handle);
  }

  @Override
  public Marker record() {
    return new CudaMarker(events, handle);
  }

  @Override
  public Optional<TimedMarker> tryRecordTimed() {
    return Optional.of(new CudaMarker.Timed(timedEvents, handle));
  }

  @Override
  public void waitFor(Marker marker) {
    context.queue(
        "cuStreamWaitEvent",
        () -> Downcalls.cuStreamWaitEvent(handle, ((CudaMarker) marker).handle));
  }

  @Override
  public void interop(Runnable action) {
    context.lend(action);
  }

  @Override
  public List<Object> nativeHandles() {
    return List.of(handle, stream);
  }

  /** Destroying a stream does not wait, and an error that is not sticky leaves work running. */
  @Override
  public void close() {
    try {
      context.release("cuStreamSynchronize", () -> JCudaDriver.cuStreamSynchronize(stream));
    } finally {
      context.release("cuStreamDestroy", () -> JCudaDriver.cuStreamDestroy(stream));
    }
  }

  /** Reused, where a lambda would be allocated for each copy. */
  private final class Copy implements Call {
    long source;
    long target;
    long byteSize;

    @Override
    public int run() throws Throwable {
      return Downcalls.cuMemcpyAsync(target, source, byteSize, handle);
    }
  }
}
