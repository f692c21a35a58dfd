package dev.ferry.backend.opencl;

import dev.ferry.backend.opencl.checked.QueueCalls;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.CompiledKernel;
import dev.ferry.spi.KernelArgument;
import dev.ferry.spi.Marker;
import dev.ferry.spi.Memory;
import dev.ferry.spi.Region;
import dev.ferry.spi.TimedMarker;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;

/** Translates Ferry's commands into OpenCL's. */
final class OpenClQueue implements CommandQueue {
  /** Up to here, copying takes less time than waking one of the driver's threads to do it. */
  private static final long DIRECT_COPY_BYTES = 64 << 10;

  /** NVIDIA's driver has been reported to hang on fills of 2 GiB. */
  private static final long MAX_FILL_BYTES = 1L << 30;

  /** What a work item is taken to move, in deciding when to flush. */
  private static final int BYTES_PER_ITEM = 16;

  private final InOrderQueue queue;
  private final QueueCalls calls;
  private final StridedKernels strided;
  private final DeviceClock clock;
  private final boolean sharesMemory;
  private final boolean driverFills;
  private final boolean slowOddPitches;

  OpenClQueue(
      Hardware hardware,
      Tuning tuning,
      InOrderQueue queue,
      StridedKernels strided,
      DeviceClock clock) {
    sharesMemory = tuning.sharesMemory();
    this.queue = queue;
    this.strided = strided;
    this.clock = clock;
    driverFills = !hardware.has(Quirk.UNSOUND_FILLS);
    slowOddPitches = hardware.has(Quirk.SLOW_ODD_PITCHES);
    calls = queue.calls();
  }

  @Override
  public void copy(
      Memory source, long sourceOffset, Memory target, long targetOffset, long byteSize) {
    OpenClMemory from = (OpenClMemory) source;
    OpenClMemory to = (OpenClMemory) target;
    copyWhole(
        from.whole(), from.base() + sourceOffset, to.whole(), to.base() + targetOffset, byteSize);
  }

  private void copyWhole(
      OpenClMemory from, long sourceOffset, OpenClMemory to, long targetOffset, long byteSize) {
    if (byteSize <= DIRECT_COPY_BYTES && from.isShared() && to.isShared() && queue.isIdle()) {
      MemorySegment.copy(from.host(), sourceOffset, to.host(), targetOffset, byteSize);
      return;
    }
    if (from.isPinned()) {
      calls.write(from.host().address() + sourceOffset, to.buffer(), targetOffset, byteSize);
    } else if (to.isPinned()) {
      calls.read(from.buffer(), sourceOffset, to.host().address() + targetOffset, byteSize);
    } else {
      calls.copy(from.buffer(), sourceOffset, to.buffer(), targetOffset, byteSize);
    }
    queue.queued(byteSize);
  }

  @Override
  public boolean tryCopy(Region from, Region to) {
    Region source = OpenClMemory.inWhole(from);
    Region target = OpenClMemory.inWhole(to);
    RectCopy rect = RectCopy.of(source, target).orElse(null);
    boolean rectIsFast =
        rect != null && rect.isEfficient() && !(slowOddPitches && rect.hasManyOddRows());
    boolean taken = rect != null && rectIsFast && rect.tryQueue(calls);
    if (!taken && !isMapped(source) && !isMapped(target)) {
      taken =
          strided.tryCopy(queue, source, target)
              || (rect != null && !rectIsFast && rect.tryQueue(calls));
    }
    if (taken) {
      queue.queued(target.byteSize());
    }
    return taken;
  }

  @Override
  public boolean tryFill(Region region, byte[] pattern) {
    Region target = OpenClMemory.inWhole(region);
    byte[] word = new byte[target.alignment()];
    for (int i = 0; i < word.length; i++) {
      word[i] = pattern[i % pattern.length];
    }
    if (target.rank() == 0 && driverFills) {
      long buffer = ((OpenClMemory) target.memory()).buffer();
      for (long done = 0; done < target.runBytes(); done += MAX_FILL_BYTES) {
        long byteSize = Math.min(MAX_FILL_BYTES, target.runBytes() - done);
        calls.fill(buffer, target.byteOffset() + done, byteSize, word);
      }
    } else if (!strided.tryFill(queue, target, word)) {
      return false;
    }
    queue.queued(target.byteSize());
    return true;
  }

  @Override
  public void launch(CompiledKernel kernel, long workItems, List<KernelArgument> arguments) {
    ((UserKernel) kernel).launch(queue, workItems, arguments);
    queue.queued(Math.min(workItems, Integer.MAX_VALUE) * BYTES_PER_ITEM);
  }

  @Override
  public Marker record() {
    return queue.record();
  }

  @Override
  public Optional<TimedMarker> tryRecordTimed() {
    return clock.runs() ? Optional.of(clock.record(queue)) : Optional.empty();
  }

  @Override
  public void waitFor(Marker marker) {
    // Finding out takes several calls, which pays only if it lets the next copy be a direct one.
    if (!(sharesMemory && marker.isDone())) {
      queue.waitFor((OpenClMarker) marker);
    }
  }

  @Override
  public void interop(Runnable action) {
    queue.lend(action);
  }

  @Override
  public List<Object> nativeHandles() {
    return List.of(queue.handle().getNativePointer(), queue.handle());
  }

  @Override
  public void close() {
    queue.close();
  }

  private static boolean isMapped(Region region) {
    return ((OpenClMemory) region.memory()).isMapped();
  }
}
