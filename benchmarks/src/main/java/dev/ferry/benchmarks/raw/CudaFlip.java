package dev.ferry.benchmarks.raw;

import static dev.ferry.benchmarks.raw.CudaDowncalls.handle;
import static dev.ferry.benchmarks.raw.RawCuda.check;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.ferry.benchmarks.harness.Need;
import dev.ferry.benchmarks.harness.Rig;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.function.IntConsumer;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.JCudaDriver;

/** The kernel {@code y[i] ^= a} for one block. It is PTX, so that it needs only the driver. */
final class CudaFlip {
  private static final String NAME = "raw_flip";

  private static final String PTX =
      """

      .version 8.0
      .target sm_50
      .address_size 64
      .visible .entry raw_flip(.param .u32 a, .param .u64 y) {
        .reg .b32 %mask, %i, %value;
        .reg .b64 %at;
        ld.param.u32 %mask, [a];
        ld.param.u64 %at, [y];
        cvta.to.global.u64 %at, %at;
        mov.u32 %i, %tid.x;
        mad.wide.u32 %at, %i, 4, %at;
        ld.global.u32 %value, [%at];
        xor.b32 %value, %value, %mask;
        st.global.u32 [%at], %value;
        ret;
      }
      """;

  private static final String SOURCE =
      "extern \"C\" __global__ void raw_flip(int a, int *y) { y[threadIdx.x] ^= a; }\n";

  private final Rig rig;
  private final RawCuda raw;
  private final int items;
  private final CUfunction function = new CUfunction();

  CudaFlip(Rig rig, RawCuda raw, int items) {
    this.rig = rig;
    this.raw = raw;
    this.items = items;
    if (Need.isStandIn(rig.device().info())) {
      giveTheStandInItsSource();
    }
    CUmodule module = new CUmodule();
    byte[] image = (PTX + '\0').getBytes(US_ASCII);
    raw.inContext(() -> check(JCudaDriver.cuModuleLoadData(module, image)));
    rig.own(() -> raw.inContext(() -> check(JCudaDriver.cuModuleUnload(module))));
    raw.inContext(() -> check(JCudaDriver.cuModuleGetFunction(function, module, NAME)));
  }

  /** Returns what queues one launch through JCuda, given {@code a}. The context must be current. */
  IntConsumer jcuda(CUdeviceptr y) {
    int[] a = {0};
    Pointer parameters = Pointer.to(Pointer.to(a), Pointer.to(y));
    return mask -> {
      a[0] = mask;
      check(
          JCudaDriver.cuLaunchKernel(
              function, 1, 1, 1, items, 1, 1, 0, raw.stream(), parameters, null));
    };
  }

  /** Returns the same through a bare downcall. */
  IntConsumer bare(CUdeviceptr y) {
    Arena arena = rig.arena();
    MemorySegment a = arena.allocate(JAVA_INT);
    MemorySegment array = arena.allocateFrom(JAVA_LONG, handle(y));
    long parameters = arena.allocateFrom(JAVA_LONG, a.address(), array.address()).address();
    long kernel = handle(function);
    long stream = handle(raw.stream());
    return mask -> {
      a.set(JAVA_INT, 0, mask);
      CudaDowncalls.launch(kernel, items, stream, parameters);
    };
  }

  /** The stand-in cannot run PTX. It builds a kernel from the source that it finds by its name. */
  private static void giveTheStandInItsSource() {
    Path folder = Path.of(requireNonNull(System.getenv("FERRY_CUDA_DUMP"), "FERRY_CUDA_DUMP"));
    try {
      Path draft = Files.createTempFile(Files.createDirectories(folder), NAME, ".draft");
      Files.writeString(draft, SOURCE);
      Files.move(draft, folder.resolve(NAME + ".cu"), StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
