package dev.ferry.backend.opencl;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.ThreadMXBean;
import dev.ferry.DataType;
import dev.ferry.DeviceException;
import dev.ferry.Kernel;
import dev.ferry.Priority;
import dev.ferry.backend.opencl.checked.Context;
import dev.ferry.backend.opencl.checked.Events;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.CompiledKernel;
import dev.ferry.spi.KernelArgument;
import dev.ferry.spi.Marker;
import dev.ferry.spi.Memory;
import dev.ferry.spi.TimedMarker;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Optional;
import org.jocl.CL;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_event;
import org.jocl.cl_mem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.Timeout.ThreadMode;

/** Markers, waits and failures of queued commands. */
@Timeout(value = 120, threadMode = ThreadMode.SEPARATE_THREAD)
class QueueTest {
  @Test
  void aPolledMarkerCompletes() {
    try (Rig rig = new Rig(Tuning.GPU)) {
      rig.queue.copy(rig.pinned(rig.noise(8)), 0, rig.device(8), 0, 8);
      Marker marker = rig.queue.record();
      while (!marker.isDone()) {
        Thread.yield();
      }
      assertTrue(marker.isDone());
    }
  }

  @Test
  void aSmallCopyStaysBehindHeldWorkOnItsOwnQueueAndOnOthers() {
    try (Rig rig = new Rig()) {
      byte[] bytes = rig.noise(20);
      Memory source = rig.pinned(bytes);
      Memory middle = rig.device(new byte[20]);
      Memory target = rig.pinned(new byte[20]);
      CommandQueue second = rig.newQueue();
      cl_event gate = hold(rig);
      // More waits than one command carries.
      for (int i = 0; i < bytes.length; i++) {
        rig.queue.copy(source, i, middle, i, 1);
        second.waitFor(rig.queue.record());
      }
      second.copy(middle, 0, target, 0, 20);
      Marker marker = second.record();
      boolean early = marker.isDone();
      open(gate, CL.CL_COMPLETE);
      marker.await();
      assertFalse(early);
      assertArrayEquals(bytes, rig.read(target, 0, 20));
    }
  }

  @Test
  void aKernelFirstLaunchedOnAHeldQueueRunsOnAnother() {
    Kernel kernel = Kernel.builder("count").inOut("y", DataType.INT8).c("y[i] += 1;").build();
    try (Rig rig = new Rig();
        CompiledKernel count = rig.driver.compile(kernel)) {
      Memory memory = rig.device(new byte[2]);
      CommandQueue second = rig.newQueue();
      cl_event gate = hold(rig);
      rig.queue.launch(count, 1, List.of(new KernelArgument.Array(memory, 0)));
      second.launch(count, 1, List.of(new KernelArgument.Array(memory, 1)));
      second.record().await();
      open(gate, CL.CL_COMPLETE);
      assertArrayEquals(new byte[] {1, 1}, rig.read(memory, 0, 2));
    }
  }

  @Test
  void aMarkerCoversAWaitThatNoCommandFollows() {
    try (Rig rig = new Rig()) {
      CommandQueue second = rig.newQueue();
      cl_event gate = hold(rig);
      second.waitFor(rig.queue.record());
      Marker marker = second.record();
      boolean early = marker.isDone();
      open(gate, CL.CL_COMPLETE);
      marker.await();
      assertFalse(early);
    }
  }

  @Test
  void unfinishedTransfersTakeNoThreadsAndLittleHeap() {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    try (Rig rig = new Rig(Tuning.GPU)) {
      byte[] bytes = rig.noise(4000);
      Memory source = rig.pinned(bytes);
      Memory target = rig.device(bytes.length);
      long garbage = 0;
      long started = threads.getTotalStartedThreadCount();
      for (int round = 0; round < 3; round++) {
        garbage = -threads.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < bytes.length; i++) {
          rig.queue.copy(source, i, target, i, 1);
        }
        rig.finish();
        garbage += threads.getCurrentThreadAllocatedBytes();
      }
      assertTrue(threads.getTotalStartedThreadCount() - started < 3);
      assertTrue(garbage < 8 * bytes.length, garbage + " bytes");
      assertArrayEquals(bytes, rig.read(target, 0, bytes.length));
    }
  }

  @Test
  void aFailedCommandFailsLaterMarkersHereAndWhereItWasAwaited() {
    assumeHoldable();
    assumeFalse(
        Installed.driverName().startsWith("Intel"), "Intel runs a command whose wait failed");
    Context context = Installed.hardware().newContext();
    cl_mem buffer = context.createBuffer(CL.CL_MEM_READ_WRITE, 8);
    try (InOrderQueue first = new InOrderQueue(context, context.createQueue(0));
        InOrderQueue second = new InOrderQueue(context, context.createQueue(0))) {
      cl_event gate = CL.clCreateUserEvent(context.handle(), null);
      CL.clRetainEvent(gate);
      first.calls().after(gate.getNativePointer(), new Events(context.turns())::release);
      first.calls().fill(buffer.getNativePointer(), 0, 8, new byte[1]);
      OpenClMarker failed = first.record();
      second.waitFor(failed);
      OpenClMarker dependent = second.record();
      open(gate, CL.CL_OUT_OF_RESOURCES);

      String message = assertThrows(DeviceException.class, failed::await).getMessage();
      assertTrue(message.startsWith("A queued CL_COMMAND_FILL_BUFFER failed with "), message);
      assertThrows(DeviceException.class, failed::isDone);
      assertThrows(DeviceException.class, dependent::await);
      first.calls().marker();
      assertThrows(DeviceException.class, first.record()::await);
    } finally {
      context.release(buffer);
      context.release();
    }
  }

  @Test
  void aStatusThatOnlyOneDriverHasIsGivenByItsNumber() {
    Context context = Installed.hardware().newContext();
    cl_event event = CL.clCreateUserEvent(context.handle(), null);
    CL.clSetUserEventStatus(event, -9999);
    try {
      Events events = new Events(context.turns());
      assertEquals(
          "A queued CL_COMMAND_USER failed with a status of the driver's own (-9999)",
          assertThrows(DeviceException.class, () -> events.isComplete(event.getNativePointer()))
              .getMessage());
    } finally {
      CL.clReleaseEvent(event);
      context.release();
    }
  }

  @Test
  void aRefusedCallNamesItselfAndItsStatus() {
    try (Rig rig = new Rig(Tuning.GPU)) {
      Memory memory = rig.device(8);
      Memory other = rig.device(8);
      assertEquals(
          "clEnqueueCopyBuffer failed with CL_INVALID_VALUE (-30)",
          assertThrows(DeviceException.class, () -> rig.queue.copy(memory, 0, other, 4, 8))
              .getMessage());
    }
  }

  @Test
  void nativeCommandsAreOrderedLikeFerrysOwn() {
    try (Rig rig = new Rig().crowded()) {
      byte[] bytes = rig.noise(200_000);
      Memory source = rig.device(bytes.length);
      Memory target = rig.device(new byte[bytes.length]);
      CommandQueue second = rig.newQueue();
      second.copy(rig.pinned(bytes), 0, source, 0, bytes.length);
      rig.queue.waitFor(second.record());
      cl_mem from = (cl_mem) source.nativeHandles().getLast();
      cl_mem to = (cl_mem) target.nativeHandles().getLast();
      assertEquals(from.getNativePointer(), source.nativeHandles().getFirst());
      rig.queue.interop(
          () -> CL.clEnqueueCopyBuffer(handle(rig), from, to, 0, 0, bytes.length, 0, null, null));
      assertEquals(bytes[bytes.length - 1], rig.read(target, bytes.length - 1, 1)[0]);
    }
  }

  @Test
  void timedMarkersRunForwardAndOutliveTheirQueue() {
    try (Rig rig = new Rig()) {
      CommandQueue queue = rig.driver.newQueue("brief", Priority.HIGH);
      Optional<TimedMarker> timed = queue.tryRecordTimed();
      queue.close();
      assumeTrue(timed.isPresent(), "the driver's markers have no times");
      rig.device(rig.noise(1 << 20));
      try (TimedMarker first = timed.get();
          TimedMarker second = rig.queue.tryRecordTimed().orElseThrow()) {
        second.await();
        assertTrue(first.isDone());
        assertTrue(second.nanosSince(first) > 0);
        assertEquals(-second.nanosSince(first), first.nanosSince(second));
      }
    }
  }

  /** Holds the rig's queue until the result is opened. */
  private static cl_event hold(Rig rig) {
    assumeHoldable();
    cl_event gate = CL.clCreateUserEvent((cl_context) rig.driver.nativeHandles().getLast(), null);
    rig.queue.interop(
        () -> CL.clEnqueueMarkerWithWaitList(handle(rig), 1, new cl_event[] {gate}, null));
    return gate;
  }

  private static void assumeHoldable() {
    assumeFalse(
        Installed.driverName().startsWith("Oclgrind"), "Oclgrind runs commands inside the flush");
  }

  private static void open(cl_event gate, int status) {
    CL.clSetUserEventStatus(gate, status);
    CL.clReleaseEvent(gate);
  }

  private static cl_command_queue handle(Rig rig) {
    return (cl_command_queue) rig.queue.nativeHandles().getLast();
  }
}
