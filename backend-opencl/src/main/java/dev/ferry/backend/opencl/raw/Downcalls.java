package dev.ferry.backend.opencl.raw;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.invoke.MethodHandle;

/**
 * The OpenCL 1.2 functions that queue commands and follow their events. JOCL parks a thread for
 * each unfinished transfer or unmap, cannot map 2 GiB, and makes an object for each event.
 *
 * <p>Handles, pointers and {@code size_t} are {@code long}s: JOCL exists for 64-bit systems only.
 */
public final class Downcalls {
  private static final MethodHandle READ_BUFFER = link("clEnqueueReadBuffer", "i:llilllill");
  private static final MethodHandle WRITE_BUFFER = link("clEnqueueWriteBuffer", "i:llilllill");
  private static final MethodHandle COPY_BUFFER = link("clEnqueueCopyBuffer", "i:llllllill");
  private static final MethodHandle READ_BUFFER_RECT =
      link("clEnqueueReadBufferRect", "i:llillllllllill");
  private static final MethodHandle WRITE_BUFFER_RECT =
      link("clEnqueueWriteBufferRect", "i:llillllllllill");
  private static final MethodHandle COPY_BUFFER_RECT =
      link("clEnqueueCopyBufferRect", "i:llllllllllill");
  private static final MethodHandle FILL_BUFFER = link("clEnqueueFillBuffer", "i:llllllill");
  private static final MethodHandle MAP_BUFFER = link("clEnqueueMapBuffer", "l:llilllilll");
  private static final MethodHandle UNMAP_MEM_OBJECT = link("clEnqueueUnmapMemObject", "i:lllill");
  private static final MethodHandle ND_RANGE_KERNEL = link("clEnqueueNDRangeKernel", "i:llilllill");
  private static final MethodHandle MARKER_WITH_WAIT_LIST =
      link("clEnqueueMarkerWithWaitList", "i:lill");
  private static final MethodHandle SET_KERNEL_ARG = link("clSetKernelArg", "i:lill");
  private static final MethodHandle FLUSH = link("clFlush", "i:l");
  private static final MethodHandle WAIT_FOR_EVENTS = link("clWaitForEvents", "i:il");
  private static final MethodHandle GET_EVENT_INFO = link("clGetEventInfo", "i:lilll");
  private static final MethodHandle GET_EVENT_PROFILING_INFO =
      link("clGetEventProfilingInfo", "i:lilll");
  private static final MethodHandle RETAIN_EVENT = link("clRetainEvent", "i:l");
  private static final MethodHandle RELEASE_EVENT = link("clReleaseEvent", "i:l");

  private Downcalls() {}

  public static int clEnqueueReadBuffer(
      long queue,
      long buffer,
      int blocking,
      long offset,
      long size,
      long host,
      int waitCount,
      long waits,
      long event) {
    try {
      return (int)
          READ_BUFFER.invokeExact(
              queue, buffer, blocking, offset, size, host, waitCount, waits, event);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static int clEnqueueWriteBuffer(
      long queue,
      long buffer,
      int blocking,
      long offset,
      long size,
      long host,
      int waitCount,
      long waits,
      long event) {
    try {
      return (int)
          WRITE_BUFFER.invokeExact(
              queue, buffer, blocking, offset, size, host, waitCount, waits, event);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static int clEnqueueCopyBuffer(
      long queue,
      long source,
      long target,
      long sourceOffset,
      long targetOffset,
      long size,
      int waitCount,
      long waits,
      long event) {
    try {
      return (int)
          COPY_BUFFER.invokeExact(
              queue, source, target, sourceOffset, targetOffset, size, waitCount, waits, event);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static int clEnqueueReadBufferRect(
      long queue,
      long buffer,
      int blocking,
      long bufferOrigin,
      long hostOrigin,
      long region,
      long bufferRow,
      long bufferSlice,
      long hostRow,
      long hostSlice,
      long host,
      int waitCount,
      long waits,
      long event) {
    try {
      return (int)
          READ_BUFFER_RECT.invokeExact(
              queue,
              buffer,
              blocking,
              bufferOrigin,
              hostOrigin,
              region,
              bufferRow,
              bufferSlice,
              hostRow,
              hostSlice,
              host,
              waitCount,
              waits,
              event);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static int clEnqueueWriteBufferRect(
      long queue,
      long buffer,
      int blocking,
      long bufferOrigin,
      long hostOrigin,
      long region,
      long bufferRow,
      long bufferSlice,
      long hostRow,
      long hostSlice,
      long host,
      int waitCount,
      long waits,
      long event) {
    try {
      return (int)
          WRITE_BUFFER_RECT.invokeExact(
              queue,
              buffer,
              blocking,
              bufferOrigin,
              hostOrigin,
              region,
              bufferRow,
              bufferSlice,
              hostRow,
              hostSlice,
              host,
              waitCount,
              waits,
              event);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static int clEnqueueCopyBufferRect(
      long queue,
      long source,
      long target,
      long sourceOrigin,
      long targetOrigin,
      long region,
      long sourceRow,
      long sourceSlice,
      long targetRow,
      long targetSlice,
      int waitCount,
      long waits,
      long event) {
    try {
      return (int)
          COPY_BUFFER_RECT.invokeExact(
              queue,
              source,
              target,
              sourceOrigin,
              targetOrigin,
              region,
              sourceRow,
              sourceSlice,
              targetRow,
              targetSlice,
              waitCount,
              waits,
              event);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static int clEnqueueFillBuffer(
      long queue,
      long buffer,
      long pattern,
      long patternSize,
      long offset,
      long size,
      int waitCount,
      long waits,
      long event) {
    try {
      return (int)
          FILL_BUFFER.invokeExact(
              queue, buffer, pattern, patternSize, offset, size, waitCount, waits, event);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static long clEnqueueMapBuffer(
      long queue,
      long buffer,
      int blocking,
      long flags,
      long offset,
      long size,
      int waitCount,
      long waits,
      long event,
      long status) {
    try {
      return (long)
          MAP_BUFFER.invokeExact(
              queue, buffer, blocking, flags, offset, size, waitCount, waits, event, status);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static int clEnqueueUnmapMemObject(
      long queue, long buffer, long host, int waitCount, long waits, long event) {
    try {
      return (int) UNMAP_MEM_OBJECT.invokeExact(queue, buffer, host, waitCount, waits, event);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static int clEnqueueNDRangeKernel(
      long queue,
      long kernel,
      int dimensions,
      long offsets,
      long globalSizes,
      long localSizes,
      int waitCount,
      long waits,
      long event) {
    try {
      return (int)
          ND_RANGE_KERNEL.invokeExact(
              queue, kernel, dimensions, offsets, globalSizes, localSizes, waitCount, waits, event);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static int clEnqueueMarkerWithWaitList(long queue, int waitCount, long waits, long event) {
    try {
      return (int) MARKER_WITH_WAIT_LIST.invokeExact(queue, waitCount, waits, event);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static int clSetKernelArg(long kernel, int index, long size, long value) {
    try {
      return (int) SET_KERNEL_ARG.invokeExact(kernel, index, size, value);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static int clFlush(long queue) {
    try {
      return (int) FLUSH.invokeExact(queue);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static int clWaitForEvents(int count, long events) {
    try {
      return (int) WAIT_FOR_EVENTS.invokeExact(count, events);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static int clGetEventInfo(long event, int name, long size, long value, long sizeOut) {
    try {
      return (int) GET_EVENT_INFO.invokeExact(event, name, size, value, sizeOut);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static int clGetEventProfilingInfo(
      long event, int name, long size, long value, long sizeOut) {
    try {
      return (int) GET_EVENT_PROFILING_INFO.invokeExact(event, name, size, value, sizeOut);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static int clRetainEvent(long event) {
    try {
      return (int) RETAIN_EVENT.invokeExact(event);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static int clReleaseEvent(long event) {
    try {
      return (int) RELEASE_EVENT.invokeExact(event);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  /** {@code signature} is result:parameters, with i for 32 bits, l for 64 and v for void. */
  static MethodHandle link(String name, String signature) {
    MemoryLayout[] parameters =
        signature.chars().skip(2).mapToObj(Downcalls::layout).toArray(MemoryLayout[]::new);
    char result = signature.charAt(0);
    return Linker.nativeLinker()
        .downcallHandle(
            Libraries.symbol(name),
            result == 'v'
                ? FunctionDescriptor.ofVoid(parameters)
                : FunctionDescriptor.of(layout(result), parameters));
  }

  private static MemoryLayout layout(int letter) {
    return letter == 'i' ? JAVA_INT : JAVA_LONG;
  }

  static Error unchecked(Throwable thrown) {
    return thrown instanceof Error error ? error : new AssertionError(thrown);
  }
}
