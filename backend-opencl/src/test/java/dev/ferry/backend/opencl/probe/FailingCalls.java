package dev.ferry.backend.opencl.probe;

import static dev.ferry.DataType.INT32;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.BackendUnavailableException;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceException;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.Event;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.Kernel;
import dev.ferry.Stream;
import dev.ferry.backend.opencl.probe.StandIn.Failure;
import java.util.List;
import java.util.stream.IntStream;
import org.jocl.CL;

/**
 * Fails in turn each call that a program makes of each OpenCL function. The program must then give
 * the right result or name the status, and leave no object behind.
 */
public final class FailingCalls {
  /** It is no shortage, and no call has a special meaning for it. */
  private static final int STATUS = CL.CL_INVALID_OPERATION;

  private static final List<String> COMMANDS =
      List.of(
          "clEnqueueReadBuffer",
          "clEnqueueWriteBuffer",
          "clEnqueueCopyBuffer",
          "clEnqueueReadBufferRect",
          "clEnqueueWriteBufferRect",
          "clEnqueueCopyBufferRect",
          "clEnqueueFillBuffer",
          "clEnqueueMarker",
          "clEnqueueMap",
          "clEnqueueUnmap",
          "clEnqueueNDRangeKernel");

  private static final List<String> OTHERS =
      List.of(
          "clCreateContext",
          "clCreateCommandQueue",
          "clCreateBuffer",
          "clFlush",
          "clWaitForEvents",
          "clGetEventInfo",
          "clGetEventProfilingInfo",
          "clRetainEvent",
          "clReleaseEvent",
          "clReleaseMemObject",
          "clReleaseCommandQueue",
          "clReleaseContext",
          "clCreateProgram",
          "clBuildProgram",
          "clCreateKernel",
          "clGetKernelWorkGroupInfo",
          "clSetKernelArg",
          "clReleaseProgram",
          "clReleaseKernel");

  private static final Kernel ADD = Kernel.builder("add").inOut("y", INT32).c("y[i] += 1;").build();

  private FailingCalls() {}

  public static void main(String[] arguments) {

    program("Kernel");
    for (String function : OTHERS) {
      failEach(function, Failure.REFUSED);
    }
    for (String function : COMMANDS) {
      failEach(function, Failure.REFUSED);
      failEach(function, Failure.TERMINATED);
    }
  }

  private static void failEach(String function, Failure failure) {
    for (int nth = 1; ; nth++) {
      String what = "call %s of %s %s".formatted(nth, function, failure);
      StandIn.fail(function, nth, STATUS, failure);
      boolean threw = true;
      try {
        program(function);
        threw = false;
      } catch (DeviceException | DeviceOutOfMemoryException | BackendUnavailableException e) {
        assertTrue(e.toString().contains("CL_INVALID_OPERATION"), what + ": " + e);
      }
      String struck = StandIn.relent();
      assertEquals(0, StandIn.objectCount(), "objects left after " + what);
      if (struck.isEmpty()) {
        assertFalse(threw || nth == 1, "the program did not reach " + what);
        return;
      }
      // Only the calls of closing, which come after the result, may fail unseen.
      assertTrue(threw || struck.matches("cl(Release|EnqueueUnmap|Flush|Wait|GetEvent).*"), what);
    }
  }

  /** Compiling takes most of the time, so it is done only where {@code function} has a part. */
  private static void program(String function) {
    int[] values = IntStream.range(0, 1200).toArray();
    int[] expected = values.clone();
    try (Device device = Ferry.open("opencl");
        Stream stream = device.newStream("side");
        HostPinnedArray<Integer> pinned = device.allocatePinned(INT32, 4, 300);
        DeviceArray<Integer> first = device.allocate(INT32, 4, 300);
        DeviceArray<Integer> second = device.allocate(INT32, 4, 300)) {
      Event start = stream.record();
      if (function.equals("clRetainEvent")) {
        // Only with several unfinished does the backend need references of its own.
        IntStream.range(0, 5).forEach(_ -> stream.record());
      }
      device.uploadStream().copy(HostArray.of(values).reshape(4, 300), first);
      stream.copy(first, second);
      stream.fill(first, -1);
      for (int from = 0; from < 300; from += 150) {
        stream.copy(second.slice(1, from, from + 150), pinned.slice(1, from, from + 150));
        device
            .uploadStream()
            .copy(pinned.slice(1, from, from + 150), first.slice(1, from, from + 150));
        stream.copy(first.slice(1, from, from + 150), second.slice(1, from, from + 150));
      }
      if (function.matches(".*(Kernel|Program).*")) {
        stream.launch(ADD, second.length(), second);
        stream.fill(second.subBuffer(0, 4).slice(0, 0, 4, 2), 7);
        expected = IntStream.range(0, 1200).map(i -> i == 0 || i == 2 ? 7 : i + 1).toArray();
      }
      Event end = stream.record();
      assertArrayEquals(expected, GpuHabits.read(second));
      device.synchronize();
      assertFalse(end.elapsedSince(start).isNegative());
    }
  }
}
