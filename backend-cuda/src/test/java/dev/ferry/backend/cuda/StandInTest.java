package dev.ferry.backend.cuda;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static jcuda.driver.CUmemorytype.CU_MEMORYTYPE_DEVICE;
import static jcuda.driver.CUmemorytype.CU_MEMORYTYPE_HOST;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_CONTEXT;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_HANDLE;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_VALUE;
import static jcuda.driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_GLOBAL;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertLinesMatch;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferry.Priority;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.Driver;
import dev.ferry.spi.Marker;
import dev.ferry.spi.Memory;
import dev.ferry.tck.fork.Transcript;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import jcuda.driver.CUDA_MEMCPY2D;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUgraph;
import jcuda.driver.CUresult;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The stand-in is as strict as it claims to be. */
@ExtendWith({Installed.class, NativeErrors.class})
class StandInTest {
  private static final int SIZE = 4096;

  private final List<AutoCloseable> opened = new ArrayList<>();
  private Driver driver;
  private Context context;
  private CommandQueue queue;
  private CUstream stream;
  private Memory device;
  private Memory pinned;

  @BeforeEach
  void open() {
    Installed.needStandIn();
    context = keep(new Context(Installed.gpu()));
    driver = keep(CudaDriver.open(Installed.gpu()));
    device = keep(driver.allocate(SIZE));
    pinned = keep(driver.allocatePinned(SIZE));
    queue = keep(driver.newQueue("test", Priority.NORMAL));
    stream = (CUstream) queue.nativeHandles().getLast();
  }

  @AfterEach
  void close() throws Exception {
    for (AutoCloseable object : opened.reversed()) {
      object.close();
    }
  }

  @Test
  void refusesAMissingOrWrongContext() {
    Call copy = copy(at(pinned, 0), at(device, 0), 8);
    assertRefused(CUDA_ERROR_INVALID_CONTEXT, Status.of(copy));
    assertRefused(
        CUDA_ERROR_INVALID_CONTEXT, keep(new Context(Installation.gpus().get(1))).status(copy));
  }

  @Test
  void refusesBadCopies() {
    assertInvalid(copy(at(pinned, 0), at(device, 0), 0));
    assertInvalid(copy(at(pinned, 0), at(device, 1), SIZE));
    assertInvalid(copy(at(device, 0), at(device, 7), 8));
    try (Arena arena = Arena.ofConfined()) {
      assertInvalid(copy(arena.allocate(8).address(), at(device, 0), 8));
    }
    Memory freed = driver.allocate(SIZE);
    freed.close();
    assertInvalid(copy(at(freed, 0), at(device, 0), 8));
  }

  @Test
  void refusesBadPitchesAndAlignment() {
    assertEquals(0, context.status(plane(CU_MEMORYTYPE_HOST, at(pinned, 0), 16)));
    assertInvalid(plane(CU_MEMORYTYPE_HOST, at(pinned, 0), 15));
    assertInvalid(plane(CU_MEMORYTYPE_HOST, at(pinned, 0), 1L << 31));
    assertInvalid(plane(CU_MEMORYTYPE_DEVICE, at(pinned, 0), 512));
    assertInvalid(plane(CU_MEMORYTYPE_DEVICE, at(device, 2048), 24));
    assertInvalid(() -> JCudaDriver.cuMemsetD32Async(Handles.pointer(at(device, 2)), 0, 1, stream));
  }

  @Test
  void refusesToFreeMemoryInUseAndToUseADestroyedStream() {
    queue.copy(pinned, 0, device, 0, SIZE);
    assertInvalid(() -> JCudaDriver.cuMemFree(Handles.pointer(at(device, 0))));
    CommandQueue closed = driver.newQueue("closed", Priority.NORMAL);
    closed.close();
    CUstream stale = (CUstream) closed.nativeHandles().getLast();
    assertRefused(
        CUDA_ERROR_INVALID_HANDLE, context.status(() -> JCudaDriver.cuStreamSynchronize(stale)));
  }

  @Test
  void refusesToAllocateDuringACaptureAndSpoilsIt() {
    context.queue(
        "cuStreamBeginCapture",
        () -> JCudaDriver.cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    assertRefused(
        CUresult.CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
        context.queueStatus(() -> JCudaDriver.cuMemAlloc(new CUdeviceptr(), 8)));
    assertEquals(
        CUresult.CUDA_ERROR_STREAM_CAPTURE_INVALIDATED,
        context.queueStatus(() -> JCudaDriver.cuStreamEndCapture(stream, new CUgraph())));
  }

  @Test
  void runsWorkAtOnceWithNoBacklog() {
    MemorySegment bytes = pinned.segment().orElseThrow().fill((byte) 0);
    Installed.set("BACKLOG", 0);
    queue.copy(device, 0, pinned, 0, SIZE);
    assertNotEquals(0, bytes.get(JAVA_BYTE, SIZE - 1));
  }

  @Test
  void runsWorkOnlyWhenAskedAndStartsDirty() {
    MemorySegment bytes = pinned.segment().orElseThrow().fill((byte) 0);
    queue.copy(device, 0, pinned, 0, SIZE);
    try (Marker marker = queue.record()) {
      assertFalse(marker.isDone());
      assertEquals(0, bytes.get(JAVA_LONG, 0));
      marker.await();
      assertNotEquals(0, bytes.get(JAVA_BYTE, SIZE - 1));
    }
  }

  @Test
  void interleavesStreamsByTheSeed() {
    CommandQueue other = keep(driver.newQueue("other", Priority.NORMAL));
    Set<Boolean> orders = new HashSet<>();
    for (int seed = 0; seed < 16; seed++) {
      boolean order = runsFirst(other, seed);
      assertEquals(order, runsFirst(other, seed));
      orders.add(order);
    }
    assertEquals(Set.of(true, false), orders);
  }

  private boolean runsFirst(CommandQueue other, int seed) {
    Installed.set("SEED", seed);
    try (var mine = queue.tryRecordTimed().orElseThrow();
        var theirs = other.tryRecordTimed().orElseThrow()) {
      context.call("cuCtxSynchronize", JCudaDriver::cuCtxSynchronize);
      return theirs.nanosSince(mine) > 0;
    }
  }

  @Test
  void endsAContextsObjectsWithItAndReportsLeaksAtExit() throws Exception {
    assertLinesMatch(
        List.of(
            "CUDA stand-in: cuMemFree_v2 refused: .* is no live device allocation",
            "CUDA stand-in: leaked 1 device allocation(s)",
            "CUDA stand-in: leaked 1 context reference(s)"),
        Installed.jvm().run(Careless.class).lines());
  }

  @Test
  void deviceAddressesFaultOnTheHost(@TempDir Path temp) throws Exception {
    Path report = temp.resolve("crash.log");
    Transcript crash =
        Installed.jvm()
            .options("-XX:ErrorFile=" + report, "-XX:-CreateCoredumpOnCrash")
            .run(Careless.class, "touch");
    assertNotEquals(0, crash.status());
    assertTrue(crash.output().contains("SIGSEGV"), crash.output());
  }

  @Test
  void declaresEveryCallAsCudaHDoes() throws Exception {
    Path toolkit = Path.of(System.getenv().getOrDefault("CUDA_HOME", "/usr/local/cuda"));
    Path headers = toolkit.resolve("targets/x86_64-linux/include");
    assumeTrue(
        Files.exists(headers.resolve("cuda.h")),
        "It needs cuda.h: micromamba create -p "
            + toolkit
            + " -c conda-forge cuda-cudart-dev_linux-64=13.0");
    List<String> command =
        new ArrayList<>(
            List.of("gcc", "-fsyntax-only", "-D_GNU_SOURCE", "-DWITH_CUDA_H", "-I" + headers));
    try (Stream<Path> files = Files.list(Path.of("src/test/c"))) {
      files.map(Path::toString).filter(file -> file.endsWith(".c")).forEach(command::add);
    }
    assertEquals(
        "", Transcript.of(new ProcessBuilder(command).redirectErrorStream(true)).success());
  }

  /** Frees an allocation too late, and if given an argument touches it first. */
  static final class Careless {
    public static void main(String[] arguments) {
      Gpu gpu = Installation.gpus().getFirst();
      Context context = new Context(gpu);
      DeviceMemory memory = DeviceMemory.allocate(context, 8);
      if (arguments.length > 0) {
        MemorySegment.ofAddress(memory.address).reinterpret(8).get(JAVA_BYTE, 0);
      }
      context.close();
      new Context(gpu).status(() -> JCudaDriver.cuMemFree(Handles.pointer(memory.address)));
    }
  }

  private <T extends AutoCloseable> T keep(T object) {
    opened.add(object);
    return object;
  }

  private static long at(Memory memory, long offset) {
    return CudaMemory.address(memory, offset);
  }

  private Call copy(long source, long target, long byteSize) {
    return () -> Downcalls.cuMemcpyAsync(target, source, byteSize, Handles.raw(stream));
  }

  /** Copies two rows of 16 bytes to the start of the device's memory. */
  private Call plane(int type, long source, long pitch) {
    CUDA_MEMCPY2D copy = new CUDA_MEMCPY2D();
    copy.srcMemoryType = type;
    copy.srcHost = Handles.pointer(source);
    copy.srcDevice = Handles.pointer(source);
    copy.srcPitch = pitch;
    copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
    copy.dstDevice = Handles.pointer(at(device, 0));
    copy.dstPitch = 512;
    copy.WidthInBytes = 16;
    copy.Height = 2;
    return () -> JCudaDriver.cuMemcpy2DAsync(copy, stream);
  }

  private void assertInvalid(Call call) {
    assertRefused(CUDA_ERROR_INVALID_VALUE, context.status(call));
  }

  private static void assertRefused(int expected, int status) {
    assertEquals(expected, status);
    assertEquals(1, Installed.takeRefusals());
  }
}
