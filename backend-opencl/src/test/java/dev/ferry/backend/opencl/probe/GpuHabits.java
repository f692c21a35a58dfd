package dev.ferry.backend.opencl.probe;

import static dev.ferry.DataType.INT32;
import static dev.ferry.DataType.INT8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceException;
import dev.ferry.DeviceOptions;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.Event;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.Kernel;
import dev.ferry.Priority;
import dev.ferry.Stream;
import dev.ferry.backend.opencl.OpenClBackend;
import dev.ferry.backend.opencl.probe.StandIn.Failure;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.Driver;
import dev.ferry.spi.Marker;
import dev.ferry.spi.Memory;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jocl.CL;

/** Meets, on the stand-in, each habit of GPU drivers that an argument names. */
public final class GpuHabits {
  private static final Map<String, Consumer<Device>> HABITS =
      Map.ofEntries(
          Map.entry("polling", GpuHabits::polling),
          Map.entry("shortages", GpuHabits::shortages),
          Map.entry("compilers", GpuHabits::compilers),
          Map.entry("lostContext", GpuHabits::lostContext),
          Map.entry("markerTimes", GpuHabits::markerTimes),
          Map.entry("version12Library", GpuHabits::version12Library),
          Map.entry("exactFloats", device -> floatMacros(device, 1)),
          Map.entry("inexactFloats", device -> floatMacros(device, 0)),
          Map.entry("fills", GpuHabits::fills),
          Map.entry("freedQueue", GpuHabits::freedQueue),
          Map.entry("pinnedMemory", GpuHabits::pinnedMemory),
          Map.entry("oddPitches", GpuHabits::oddPitches),
          Map.entry("refusedBoxes", GpuHabits::refusedBoxes));

  private GpuHabits() {}

  public static void main(String[] habits) {
    for (String habit : habits) {
      if (habit.equals("brokenDevice")) {
        brokenDevice();
      } else {
        try (Device device = Ferry.open("opencl")) {
          Objects.requireNonNull(HABITS.get(habit), habit).accept(device);
        }
      }
      assertEquals(0, StandIn.objectCount(), "objects left by " + habit);
    }
  }

  /** The first of two devices does not answer. It has to come before any other use of OpenCL. */
  private static void brokenDevice() {
    StandIn.fail("clGetDeviceInfo", 1, CL.CL_OUT_OF_RESOURCES, Failure.REFUSED);
    assertEquals(1, new OpenClBackend().devices().size());
  }

  /** The stand-in ends the process if a download is trusted on its status alone. */
  private static void polling(Device device) {
    try (DeviceArray<Integer> array = device.copyOf(HostArray.of(new int[] {4, 5}));
        HostPinnedArray<Integer> pinned = device.allocatePinned(INT32, 2)) {
      device.defaultStream().copy(array, pinned);
      Event event = device.defaultStream().record();
      while (!event.isDone()) {
        Thread.yield();
      }
      assertEquals(5, pinned.get(1));
    }
  }

  /** A lazy driver finds that it has no room when a command is queued, or when it runs. */
  private static void shortages(Device device) {
    int full = CL.CL_MEM_OBJECT_ALLOCATION_FAILURE;
    for (Failure failure : List.of(Failure.REFUSED, Failure.TERMINATED)) {
      for (Runnable allocation :
          List.<Runnable>of(
              () -> device.allocate(INT8, 1000).close(),
              () -> device.allocatePinned(INT8, 1000).close())) {
        StandIn.fail("clEnqueue", 1, full, failure);
        try {
          allocation.run();
        } catch (DeviceOutOfMemoryException _) {
          // Ferry may also try again, and succeed.
        }
        assertTrue(StandIn.relent().matches("clEnqueue(Write|Map)Buffer"));
        allocation.run();
      }
      StandIn.fail("clEnqueueUnmap", 1, full, failure);
      device.trim();
      assertEquals("clEnqueueUnmapMemObject", StandIn.relent());
      assertEquals(Optional.empty(), device.failure());
    }
    polling(device);
  }

  private static void compilers(Device device) {
    Kernel wrong = Kernel.builder("wrong").c("nonsense;").build();
    String log =
        assertThrows(IllegalArgumentException.class, () -> device.defaultStream().launch(wrong, 1))
            .getMessage();
    assertTrue(log.contains("body:1:1"), log);

    // Ferry's own kernel meets first a full device, then a compiler that rejects it.
    int[] values = IntStream.range(0, 1000).toArray();
    for (int status : new int[] {CL.CL_OUT_OF_RESOURCES, CL.CL_BUILD_PROGRAM_FAILURE}) {
      StandIn.fail("clBuildProgram", 1, status, Failure.REFUSED);
      try (DeviceArray<Integer> rows = device.copyOf(HostArray.of(values).reshape(25, 40));
          DeviceArray<Integer> columns = device.allocate(INT32, 40, 25)) {
        device.defaultStream().copy(rows.transpose(), columns);
        assertEquals("clBuildProgram", StandIn.relent());
        assertArrayEquals(
            IntStream.range(0, 1000).map(i -> i % 25 * 40 + i / 25).toArray(), read(columns));
      }
    }
  }

  /** The wait says that something failed, but no command's status ever does. */
  private static void lostContext(Device device) {
    try (DeviceArray<Integer> array = device.allocate(INT32, 4)) {
      int status = CL.CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
      StandIn.fail("clEnqueueFillBuffer", 1, status, Failure.LOST);
      device.defaultStream().fill(array, 1);
      String message = assertThrows(DeviceException.class, device::synchronize).getMessage();
      assertTrue(message.contains("clWaitForEvents failed"), message);
    }
  }

  /** The event behind a kernel is recorded before the kernel ends, and must bear a later time. */
  private static void markerTimes(Device device) {
    Kernel slow =
        Kernel.builder("slow")
            .inOut("y", INT32)
            .c("uint x = y[0]; for (int k = 0; k < 300000000; k++) x = x * x + 1; y[0] = x;")
            .build();
    Stream stream = device.defaultStream();
    try (DeviceArray<Integer> y = device.allocate(INT32, 1)) {
      stream.launch(slow, 1, y);
      stream.synchronize();
      Event start = stream.record();
      start.await();
      long began = System.nanoTime();
      stream.launch(slow, 1, y);
      Event end = stream.record();
      long running = began;
      for (long now = began; !end.isDone(); now = System.nanoTime()) {
        running = now;
        Thread.yield();
      }
      // A command is seen to be done a little after it is.
      long elapsed = end.elapsedSince(start).toNanos();
      assertTrue(elapsed >= (running - began) / 2, elapsed + " of " + (running - began) + " ns");
    }
  }

  /** The device offers priorities, and as a CPU shared memory, which both need OpenCL 2.0. */
  private static void version12Library(Device device) {
    try (Stream stream = device.newStream("urgent", Priority.HIGH);
        DeviceArray<Integer> array = device.allocate(INT32, 2)) {
      stream.fill(array, 3);
      assertArrayEquals(new int[] {3, 3}, read(array));
    }
  }

  private static void fills(Device device) {
    try (DeviceArray<Integer> array = device.allocate(INT32, 7)) {
      device.defaultStream().fill(array.subBuffer(1, 1), 8);
      device.defaultStream().fill(array.subBuffer(3, 3), 9);
      assertArrayEquals(new int[] {0, 8, 0, 9, 9, 9, 0}, read(array));
    }
  }

  /** The stand-in ends the process if a wait names an event of a queue that is released. */
  private static void freedQueue(Device device) {
    try (Driver driver = new OpenClBackend().open(0, DeviceOptions.defaults());
        Memory memory = driver.allocate(1 << 26);
        CommandQueue second = driver.newQueue("second", Priority.NORMAL)) {
      try (CommandQueue first = driver.newQueue("first", Priority.NORMAL)) {
        Marker marker;
        do {
          first.copy(memory, 0, memory, 1 << 25, 1 << 25);
          marker = first.record();
          second.waitFor(marker);
        } while (marker.isDone());
        marker.await();
      }
      second.copy(memory, 0, memory, 8, 8);
      second.record().await();
    }
  }

  private static void pinnedMemory(Device device) {
    try (HostPinnedArray<Integer> pinned = device.allocatePinned(INT32, 1000)) {
      pinned.set(999, 6);
      try (DeviceArray<Integer> array = device.copyOf(pinned)) {
        assertEquals(6, read(array)[999]);
      }
      assertEquals(0, StandIn.mirroredBytes());
    }
  }

  /** Rows of 600 bytes go up, across and down, between arrays whose rows have 701 or 704. */
  private static void oddPitches(Device device) {
    Stream stream = device.defaultStream();
    byte[] sent = new byte[200 * 600];
    new Random(1).nextBytes(sent);
    for (int[] pitches : new int[][] {{701, 704}, {704, 701}}) {
      try (HostPinnedArray<Byte> source = device.allocatePinned(INT8, 200, pitches[0]);
          DeviceArray<Byte> first = device.allocate(INT8, 200, pitches[1]);
          DeviceArray<Byte> second = device.allocate(INT8, 200, pitches[0]);
          HostPinnedArray<Byte> target = device.allocatePinned(INT8, 200, pitches[1])) {
        byte[] received = new byte[sent.length];
        long before = StandIn.transferCount();
        stream.copy(HostArray.of(sent).reshape(200, 600), source.slice(1, 0, 600));
        stream.copy(source.slice(1, 0, 600), first.slice(1, 0, 600));
        stream.copy(first.slice(1, 0, 600), second.slice(1, 0, 600));
        stream.copy(second.slice(1, 0, 600), target.slice(1, 0, 600));
        stream.copy(target.slice(1, 0, 600), HostArray.of(received).reshape(200, 600));
        assertArrayEquals(sent, received);
        long transfers = StandIn.transferCount() - before;
        assertTrue(transfers < 50, transfers + " transfers");
      }
    }
  }

  /** The box ends with the buffer, so the pitch of its last row reaches past that. */
  private static void refusedBoxes(Device device) {
    Stream stream = device.defaultStream();
    try (HostPinnedArray<Integer> source = device.allocatePinned(INT32, 2, 2);
        DeviceArray<Integer> array = device.allocate(INT32, 2, 1024);
        HostPinnedArray<Integer> target = device.allocatePinned(INT32, 2, 2)) {
      int[] received = new int[4];
      stream.copy(HostArray.of(new int[] {1, 2, 3, 4}).reshape(2, 2), source);
      stream.copy(source, array.slice(1, 1022, 1024));
      stream.copy(array.slice(1, 1022, 1024), target);
      stream.copy(target, HostArray.of(received).reshape(2, 2));
      assertArrayEquals(new int[] {1, 2, 3, 4}, received);
      assertEquals(10, IntStream.of(array.toIntArray()).sum());
      assertTrue(StandIn.refusedBoxCount() >= 2, "The driver was offered no such box");
    }
  }

  private static void floatMacros(Device device, int defined) {
    String body =
        """
        #ifdef FERRY_EXACT_FP32_DIVIDE_SQRT
        y[0] = 1;
        #endif
        #ifdef FERRY_FP32_DENORMALS
        y[1] = 1;
        #endif
        """;
    try (DeviceArray<Integer> y = device.allocate(INT32, 2)) {
      device
          .defaultStream()
          .launch(Kernel.builder("macros").inOut("y", INT32).c(body).build(), 1, y);
      assertArrayEquals(new int[] {defined, defined}, read(y));
    }
  }

  static int[] read(DeviceArray<Integer> array) {
    int[] values = new int[Math.toIntExact(array.length())];
    array.device().defaultStream().copy(array, HostArray.of(values).reshape(array.extents()));
    return values;
  }
}
