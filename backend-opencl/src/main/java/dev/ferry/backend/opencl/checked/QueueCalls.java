package dev.ferry.backend.opencl.checked;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.backend.opencl.raw.Downcalls;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.LongConsumer;
import org.jocl.CL;
import org.jocl.cl_command_queue;

/** The calls on one queue, for one thread at a time. They make no garbage, and do not wait. */
public final class QueueCalls {
  /** Takes back an event that a command was to wait for. */
  public interface Lender {
    void release(long event);
  }

  private static final int MAX_WAITS = 8;
  private static final int NO_WAIT = 0;

  /** Where {@link #values} holds a rect call's three arrays. */
  private static final int FIRST_ORIGIN = 0;

  private static final int SECOND_ORIGIN = 24;
  private static final int REGION = 48;

  private final long queue;
  private final Turns turns;
  private final LongConsumer issued;
  private final MemorySegment event;
  private final MemorySegment waits;
  private final MemorySegment values;
  private final Deque<Lender> lenders = new ArrayDeque<>(MAX_WAITS);
  private int waitCount;

  /** {@code issued} is given each command's event, which it must release. */
  public QueueCalls(cl_command_queue queue, Turns turns, LongConsumer issued) {
    this.queue = queue.getNativePointer();
    this.turns = turns;
    this.issued = issued;
    Arena arena = Arena.ofAuto();
    event = arena.allocate(JAVA_LONG);
    waits = arena.allocate(JAVA_LONG, MAX_WAITS);
    values = arena.allocate(512, 16);
  }

  /** Holds the next command until a flushed event is complete, and then gives that back. */
  public void after(long earlier, Lender lender) {
    lenders.push(lender);
    waits.setAtIndex(JAVA_LONG, waitCount++, earlier);
    if (waitCount == MAX_WAITS) {
      marker();
    }
  }

  public void write(long host, long buffer, long offset, long byteSize) {
    try (var _ = turns.take()) {
      queued(
          "clEnqueueWriteBuffer",
          Downcalls.clEnqueueWriteBuffer(
              queue,
              buffer,
              NO_WAIT,
              offset,
              byteSize,
              host,
              waitCount,
              waitList(),
              event.address()));
    }
  }

  public void read(long buffer, long offset, long host, long byteSize) {
    try (var _ = turns.take()) {
      queued(
          "clEnqueueReadBuffer",
          Downcalls.clEnqueueReadBuffer(
              queue,
              buffer,
              NO_WAIT,
              offset,
              byteSize,
              host,
              waitCount,
              waitList(),
              event.address()));
    }
  }

  public void copy(long source, long sourceOffset, long target, long targetOffset, long byteSize) {
    try (var _ = turns.take()) {
      queued(
          "clEnqueueCopyBuffer",
          Downcalls.clEnqueueCopyBuffer(
              queue,
              source,
              target,
              sourceOffset,
              targetOffset,
              byteSize,
              waitCount,
              waitList(),
              event.address()));
    }
  }

  public boolean tryWriteRect(long host, Rect from, long buffer, Rect to, Rect.Size size) {
    long at = putRects(to, from, size);
    try (var _ = turns.take()) {
      return queuedUnlessRefused(
          "clEnqueueWriteBufferRect",
          Downcalls.clEnqueueWriteBufferRect(
              queue,
              buffer,
              NO_WAIT,
              at + FIRST_ORIGIN,
              at + SECOND_ORIGIN,
              at + REGION,
              to.rowPitch(),
              to.slicePitch(),
              from.rowPitch(),
              from.slicePitch(),
              host,
              waitCount,
              waitList(),
              event.address()));
    }
  }

  public boolean tryReadRect(long buffer, Rect from, long host, Rect to, Rect.Size size) {
    long at = putRects(from, to, size);
    try (var _ = turns.take()) {
      return queuedUnlessRefused(
          "clEnqueueReadBufferRect",
          Downcalls.clEnqueueReadBufferRect(
              queue,
              buffer,
              NO_WAIT,
              at + FIRST_ORIGIN,
              at + SECOND_ORIGIN,
              at + REGION,
              from.rowPitch(),
              from.slicePitch(),
              to.rowPitch(),
              to.slicePitch(),
              host,
              waitCount,
              waitList(),
              event.address()));
    }
  }

  public boolean tryCopyRect(long source, Rect from, long target, Rect to, Rect.Size size) {
    long at = putRects(from, to, size);
    try (var _ = turns.take()) {
      return queuedUnlessRefused(
          "clEnqueueCopyBufferRect",
          Downcalls.clEnqueueCopyBufferRect(
              queue,
              source,
              target,
              at + FIRST_ORIGIN,
              at + SECOND_ORIGIN,
              at + REGION,
              from.rowPitch(),
              from.slicePitch(),
              to.rowPitch(),
              to.slicePitch(),
              waitCount,
              waitList(),
              event.address()));
    }
  }

  public void fill(long buffer, long offset, long byteSize, byte[] pattern) {
    MemorySegment.copy(pattern, 0, values, JAVA_BYTE, 0, pattern.length);
    try (var _ = turns.take()) {
      queued(
          "clEnqueueFillBuffer",
          Downcalls.clEnqueueFillBuffer(
              queue,
              buffer,
              values.address(),
              pattern.length,
              offset,
              byteSize,
              waitCount,
              waitList(),
              event.address()));
    }
  }

  /** Sets a buffer or 64-bit argument. Until the launch, no other thread may use the kernel. */
  public void setArgument(long kernel, int index, long value) {
    values.set(JAVA_LONG, 0, value);
    setArgument(kernel, index, Long.BYTES, values.address());
  }

  /** Sets an argument of at most 512 bytes. */
  public void setArgument(long kernel, int index, MemorySegment value) {
    values.copyFrom(value);
    setArgument(kernel, index, value.byteSize(), values.address());
  }

  private void setArgument(long kernel, int index, long byteSize, long address) {
    try (var _ = turns.take()) {
      Status.check("clSetKernelArg", Downcalls.clSetKernelArg(kernel, index, byteSize, address));
    }
  }

  /** Sets an argument to memory that each work-group gets for itself. */
  public void setLocalArgument(long kernel, int index, long byteSize) {
    setArgument(kernel, index, byteSize, 0);
  }

  public void launch(long kernel, long groups, long groupSize) {
    values.setAtIndex(JAVA_LONG, 0, groups * groupSize);
    values.setAtIndex(JAVA_LONG, 1, groupSize);
    long sizes = values.address();
    try (var _ = turns.take()) {
      queued(
          "clEnqueueNDRangeKernel",
          Downcalls.clEnqueueNDRangeKernel(
              queue,
              kernel,
              1,
              0,
              sizes,
              sizes + Long.BYTES,
              waitCount,
              waitList(),
              event.address()));
    }
  }

  public void marker() {
    try (var _ = turns.take()) {
      queued(
          "clEnqueueMarkerWithWaitList",
          Downcalls.clEnqueueMarkerWithWaitList(queue, waitCount, waitList(), event.address()));
    }
  }

  /**
   * Writes any value to one byte of a buffer.
   *
   * @throws DeviceOutOfMemoryException if there is no room for the buffer
   */
  public void touch(long buffer, long offset) {
    try (var _ = turns.take()) {
      acquired(
          "clEnqueueWriteBuffer",
          Downcalls.clEnqueueWriteBuffer(
              queue, buffer, NO_WAIT, offset, 1, values.address(), 0, 0, event.address()));
    }
  }

  /**
   * Maps a whole buffer whose contents do not matter, and returns where its bytes will be. To keep
   * the contents, a driver may spend as much video memory again, and a download.
   *
   * @throws DeviceOutOfMemoryException if there is no room
   */
  public MemorySegment map(long buffer, long byteSize) {
    long flags = CL.CL_MAP_WRITE_INVALIDATE_REGION;
    try (var _ = turns.take()) {
      long host =
          Downcalls.clEnqueueMapBuffer(
              queue, buffer, NO_WAIT, flags, 0, byteSize, 0, 0, event.address(), values.address());
      acquired("clEnqueueMapBuffer", values.get(JAVA_INT, 0));
      return MemorySegment.ofAddress(host).reinterpret(byteSize);
    }
  }

  /**
   * Ends a mapping.
   *
   * @throws DeviceOutOfMemoryException if the driver has no room to keep the bytes
   */
  public void unmap(long buffer, long host) {
    try (var _ = turns.take()) {
      acquired(
          "clEnqueueUnmapMemObject",
          Downcalls.clEnqueueUnmapMemObject(queue, buffer, host, 0, 0, event.address()));
    }
  }

  public void flush() {
    try (var _ = turns.take()) {
      Status.check("clFlush", Downcalls.clFlush(queue));
    }
  }

  /** Gives back the events given to {@link #after} that no command has taken. */
  public void dropWaits() {
    if (waitCount > 0) {
      try {
        lenders.pop().release(waits.getAtIndex(JAVA_LONG, --waitCount));
      } finally {
        dropWaits();
      }
    }
  }

  private long waitList() {
    return waitCount == 0 ? 0 : waits.address();
  }

  private void queued(String call, int status) {
    Status.check(call, status);
    issued.accept(event.get(JAVA_LONG, 0));
    dropWaits();
  }

  /** Drivers differ on which boxes lie within a buffer. One that refuses a box queues nothing. */
  private boolean queuedUnlessRefused(String call, int status) {
    if (status == CL.CL_INVALID_VALUE) {
      return false;
    }
    queued(call, status);
    return true;
  }

  private void acquired(String call, int status) {
    Status.checkRoom(call, status);
    issued.accept(event.get(JAVA_LONG, 0));
  }

  private long putRects(Rect first, Rect second, Rect.Size size) {
    put(FIRST_ORIGIN, first.x(), first.y(), first.z());
    put(SECOND_ORIGIN, second.x(), second.y(), second.z());
    put(REGION, size.rowBytes(), size.rows(), size.slices());
    return values.address();
  }

  private void put(long at, long x, long y, long z) {
    values.set(JAVA_LONG, at, x);
    values.set(JAVA_LONG, at + 8, y);
    values.set(JAVA_LONG, at + 16, z);
  }
}
