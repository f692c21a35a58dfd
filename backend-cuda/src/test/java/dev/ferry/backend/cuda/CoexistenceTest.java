package dev.ferry.backend.cuda;

import static dev.ferry.DataType.INT32;
import static dev.ferry.backend.cuda.ThreadState.currentContext;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static jcuda.driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_GLOBAL;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.NativeAction;
import dev.ferry.Priority;
import dev.ferry.Stream;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.Driver;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUgraph;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Ferry beside other CUDA code in the process, and on virtual threads. */
@ExtendWith(Installed.class)
class CoexistenceTest {
  @Test
  void leavesAForeignContextCurrentAndAThreadWithNoneAsItWas() {
    CUcontext foreign = new CUcontext();
    assertEquals(0, JCudaDriver.cuCtxCreate(foreign, 0, Installed.gpu().device()));
    try {
      roundTrip();
      assertEquals(Handles.raw(foreign), currentContext());
    } finally {
      assertEquals(0, JCudaDriver.cuCtxDestroy(foreign));
    }
    roundTrip();
    assertEquals(0, currentContext());
  }

  /** What a native action may do to the thread's contexts, and fail to undo. */
  enum Meddling {
    NONE,
    UNBIND,
    REPLACE,
    PUSH
  }

  @ParameterizedTest
  @EnumSource
  void putsTheCallersContextBackWhateverAnActionDoes(Meddling meddling) {
    CUcontext other = new CUcontext();
    CUcontext callers = new CUcontext();
    assertEquals(0, JCudaDriver.cuCtxCreate(other, 0, Installed.gpu().device()));
    assertEquals(0, JCudaDriver.cuCtxPopCurrent(new CUcontext()));
    NativeAction action =
        _ ->
            assertEquals(
                0,
                switch (meddling) {
                  case NONE -> 0;
                  case UNBIND -> JCudaDriver.cuCtxSetCurrent(new CUcontext());
                  case REPLACE -> JCudaDriver.cuCtxSetCurrent(other);
                  case PUSH -> JCudaDriver.cuCtxPushCurrent(other);
                });
    try (Device device = Ferry.open("cuda:0")) {
      Stream stream = device.defaultStream();
      stream.interop(List.of(), List.of(), action);
      assertEquals(0, currentContext());

      assertEquals(0, JCudaDriver.cuCtxCreate(callers, 0, Installed.gpu().device()));
      stream.interop(List.of(), List.of(), action);
      assertEquals(Handles.raw(callers), currentContext());
      assertEquals(0, JCudaDriver.cuCtxDestroy(callers));

      try (Context primary = new Context(Installed.gpu())) {
        primary.lend(
            () -> {
              stream.interop(List.of(), List.of(), action);
              assertEquals(primary.nativeHandles().getFirst(), currentContext());
            });
      }
      assertEquals(0, currentContext());
      roundTrip(device);
    } finally {
      assertEquals(0, JCudaDriver.cuCtxDestroy(other));
    }
  }

  @Test
  void worksBesideAGraphCaptureAndDoesNotSpoilIt() {
    CUgraph graph = new CUgraph();
    try (Driver theirs = CudaDriver.open(Installed.gpu());
        CommandQueue queue = theirs.newQueue("captured", Priority.NORMAL);
        Device device = Ferry.open("cuda:0")) {
      CUstream stream = (CUstream) queue.nativeHandles().getLast();
      queue.interop(
          () ->
              assertEquals(
                  0, JCudaDriver.cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL)));
      try {
        roundTrip(device);
      } finally {
        queue.interop(() -> assertEquals(0, JCudaDriver.cuStreamEndCapture(stream, graph)));
      }
      queue.interop(() -> assertEquals(0, JCudaDriver.cuGraphDestroy(graph)));
    }
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment mode = arena.allocateFrom(JAVA_INT, CU_STREAM_CAPTURE_MODE_GLOBAL);
      assertEquals(0, Status.of(() -> Downcalls.cuThreadExchangeStreamCaptureMode(mode)));
      assertEquals(CU_STREAM_CAPTURE_MODE_GLOBAL, mode.get(JAVA_INT, 0), "the thread's own mode");
    }
  }

  @Test
  void closingADeviceSparesOthersMemoryInThePrimaryContext() {
    try (Context theirs = new Context(Installed.gpu());
        DeviceMemory memory = DeviceMemory.allocate(theirs, 64)) {
      roundTrip();
      assertEquals(
          0,
          theirs.status(
              () -> JCudaDriver.cuMemsetD8(Handles.pointer(memory.address), (byte) 1, 64)));
    }
  }

  @Test
  void worksWhenOtherCodeHasToldJcudaToThrow() {
    JCudaDriver.setExceptionsEnabled(true);
    try (Driver driver = CudaDriver.open(Installed.gpu())) {
      assertThrows(DeviceOutOfMemoryException.class, () -> driver.allocate(1L << 45));
      roundTrip();
    } finally {
      JCudaDriver.setExceptionsEnabled(false);
    }
  }

  @Test
  void handsOutObjectsThatJcudaAcceptsWithTheContextCurrent() {
    try (Device device = Ferry.open("cuda:0");
        DeviceArray<Integer> array = device.allocate(INT32, 8);
        HostPinnedArray<Integer> pinned = device.allocatePinned(INT32, 8)) {
      DeviceArray<Integer> part = array.subBuffer(3, 2);
      device
          .computeStream()
          .interop(
              List.of(),
              List.of(array, pinned),
              scope -> {
                assertEquals(scope.context(Long.class), currentContext());
                assertEquals(currentContext(), Handles.raw(scope.context(CUcontext.class)));
                CUstream stream = scope.stream(CUstream.class);
                assertEquals(scope.stream(Long.class), Handles.raw(stream));
                CUdeviceptr base = scope.memory(array, CUdeviceptr.class);
                assertEquals(scope.memory(array, Long.class), Handles.raw(base));
                CUdeviceptr start = base.withByteOffset(scope.byteOffset(part));
                assertEquals(0, JCudaDriver.cuMemsetD32Async(start, 7, 2, stream));
                Pointer host =
                    scope.memory(pinned, Pointer.class).withByteOffset(scope.byteOffset(pinned));
                CUdeviceptr whole = base.withByteOffset(scope.byteOffset(array));
                assertEquals(0, JCudaDriver.cuMemcpyDtoHAsync(host, whole, 32, stream));
              });
      assertEquals(0, currentContext());
      int[] result = new int[8];
      device.defaultStream().copy(pinned, HostArray.of(result));
      assertArrayEquals(new int[] {0, 0, 0, 7, 7, 0, 0, 0}, result);
    }
  }

  @Test
  void aVirtualThreadKeepsTheContextEvenIfItBlocksInsideACall() throws Exception {
    try (Context context = new Context(Installed.gpu())) {
      long handle = (Long) context.nativeHandles().getFirst();
      onVirtualThreads(
          () -> {
            context.call(
                "a call that sleeps",
                () -> {
                  Thread.sleep(1);
                  assertEquals(handle, currentContext());
                  return 0;
                });
            assertEquals(0, currentContext());
            RuntimeException thrown = new IllegalStateException();
            Call failing =
                () -> {
                  throw thrown;
                };
            assertSame(thrown, assertThrows(RuntimeException.class, () -> context.status(failing)));
            return null;
          });
    }
  }

  @Test
  void virtualThreadsAlternateBetweenDevices() throws Exception {
    try (Device first = Ferry.open("cuda:0");
        Device last = Ferry.open("cuda:" + (Installation.gpus().size() - 1))) {
      onVirtualThreads(
          () -> {
            roundTrip(first);
            Thread.yield();
            roundTrip(last);
            return null;
          });
    }
  }

  private static void onVirtualThreads(Callable<Void> task) throws Exception {
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      for (Future<Void> outcome : threads.invokeAll(Collections.nCopies(200, task))) {
        outcome.get();
      }
    }
  }

  private static void roundTrip() {
    try (Device device = Ferry.open("cuda:0")) {
      roundTrip(device);
    }
  }

  private static void roundTrip(Device device) {
    int[] result = new int[4];
    try (Stream stream = device.newStream("test");
        DeviceArray<Integer> array = device.copyOf(HostArray.of(new int[] {1, 2, 3, 4}))) {
      stream.fill(array.slice(0, 0, 4, 2), 9);
      stream.copy(array, HostArray.of(result));
    }
    assertArrayEquals(new int[] {9, 2, 9, 4}, result);
  }
}
