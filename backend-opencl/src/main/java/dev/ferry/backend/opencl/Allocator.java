package dev.ferry.backend.opencl;

import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.backend.opencl.OpenClMemory.Place;
import dev.ferry.backend.opencl.checked.Context;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jocl.CL;
import org.jocl.cl_mem;

/**
 * Makes device and pinned memory, and shows a shortage at once (MEM-2). Drivers allocate at first
 * use and promise more than they have, so it touches each buffer and keeps count as well.
 */
final class Allocator implements AutoCloseable {
  /** Up to this many shared allocations, the driver's search of them is too short to matter. */
  static final int FEW_SHARED = 512;

  private final Context context;
  private final long totalBytes;
  private final long pinnedFlags;
  private final boolean shares;
  private final Slabs slabs;

  private final ServiceQueues service;

  private final Object counting = new Object();
  private long usedBytes;
  private final AtomicInteger sharedCount = new AtomicInteger();

  Allocator(Context context, long totalBytes, long pinnedFlags, Tuning tuning) {
    this.pinnedFlags = pinnedFlags;
    this.context = context;
    this.totalBytes = totalBytes;
    shares = tuning.sharesMemory();
    slabs =
        new Slabs(
            context,
            Math.max(16, context.subBufferAlignment()),
            byteSize -> wholeShared(Place.SHARED_DEVICE, byteSize));
    service = new ServiceQueues(context);
  }

  OpenClMemory device(long byteSize) {
    return shares ? shared(Place.SHARED_DEVICE, byteSize) : committed(byteSize);
  }

  OpenClMemory pinned(long byteSize) {
    return shares ? shared(Place.SHARED_PINNED, byteSize) : mapped(byteSize);
  }

  private OpenClMemory committed(long byteSize) {
    return acquire(
        undo -> {
          count(byteSize, undo);
          cl_mem buffer = context.createBuffer(CL.CL_MEM_READ_WRITE, byteSize);
          undo.push(() -> context.release(buffer));
          service.commit(buffer, byteSize);
          return new OpenClMemory(Place.DEVICE, buffer, MemorySegment.NULL, () -> unwind(undo));
        });
  }

  private OpenClMemory mapped(long byteSize) {
    return acquire(
        undo -> {
          cl_mem buffer = context.createBuffer(pinnedFlags, byteSize);
          undo.push(() -> context.release(buffer));
          MemorySegment host = service.map(buffer, byteSize);
          undo.push(() -> service.unmap(buffer, host));
          return new OpenClMemory(Place.MAPPED, buffer, host, () -> unwind(undo));
        });
  }

  private OpenClMemory shared(Place place, long byteSize) {
    return byteSize <= Slabs.MAX_BYTES && sharedCount.get() >= FEW_SHARED
        ? slabs.allocate(place, byteSize)
        : wholeShared(place, byteSize);
  }

  /** A buffer made on a {@code clSVMAlloc} pointer has that memory as its storage, not a copy. */
  private OpenClMemory wholeShared(Place place, long byteSize) {
    return acquire(
        undo -> {
          count(byteSize, undo);
          sharedCount.incrementAndGet();
          undo.push(sharedCount::decrementAndGet);
          MemorySegment storage = context.allocateShared(byteSize);
          undo.push(() -> context.release(storage));
          cl_mem buffer = context.createBuffer(storage);
          undo.push(() -> context.release(buffer));

          return new OpenClMemory(place, buffer, storage, () -> unwind(undo));
        });
  }

  private void count(long byteSize, Deque<Runnable> undo) {
    synchronized (counting) {
      if (byteSize > totalBytes - usedBytes) {
        throw new DeviceOutOfMemoryException(
            "%s bytes do not fit: %s of the device's %s are allocated"
                .formatted(byteSize, usedBytes, totalBytes));
      }
      usedBytes += byteSize;
    }
    undo.push(
        () -> {
          synchronized (counting) {
            usedBytes -= byteSize;
          }
        });
  }

  /** Runs steps that each push their own undoing, and undoes them if one fails. */
  private static OpenClMemory acquire(Function<Deque<Runnable>, OpenClMemory> steps) {
    Deque<Runnable> undo = new ArrayDeque<>(4);
    try {
      return steps.apply(undo);
    } catch (RuntimeException e) {
      unwind(undo);
      throw e;
    }
  }

  private static void unwind(Deque<Runnable> undo) {
    if (!undo.isEmpty()) {
      try {
        undo.pop().run();
      } finally {
        unwind(undo);
      }
    }
  }

  @Override
  public void close() {
    service.close();
  }
}
