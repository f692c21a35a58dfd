package dev.ferry.backend.cuda;

import static dev.ferry.DataType.FLOAT32;
import static dev.ferry.DataType.INT64;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.DataType;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceException;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.Kernel;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * What is particular to CUDA's kernels: the generated source, and the choice of compiler output.
 */
@ExtendWith(Installed.class)
class KernelTest {
  /** A GPU newer than any compiler, which therefore gets PTX. */
  private static final int FUTURE_GPU = 990;

  private static final Kernel SAXPY =
      Kernel.builder("saxpy")
          .scalar("a", FLOAT32)
          .in("x", FLOAT32)
          .inOut("y", FLOAT32)
          .c("y[i] += a * x[i];")
          .build();

  private Nvrtc nvrtc;

  @BeforeEach
  void findNvrtc() {
    Installed.needNvrtc();
    nvrtc = NvrtcSearch.find(Installed.gpu());
  }

  @Test
  void givesAKnownGpuACubinAndAnUnknownOnePtxThatCannotBeFused() {
    KernelSource source = KernelSource.of(SAXPY);
    assertEquals("ELF", new String(nvrtc.compile(source, 90), 1, 3, US_ASCII));
    String ptx = new String(nvrtc.compile(source, FUTURE_GPU), US_ASCII);
    // The driver may fuse mul.f32 and add.f32, but not those that name their rounding.
    assertTrue(ptx.contains("mul.rn.f32") && ptx.contains("add.rn.f32"), ptx);
    assertFalse(ptx.contains("fma"), ptx);
    assertTrue(ptx.contains("mul.wide.u32"), "the index must have 64 bits:\n" + ptx);
  }

  @Test
  void objectsToAnOlderDriverAndToAGpuThatItHasDropped() {
    int major = nvrtc.version().major();
    assertTrue(nvrtc.objection(new Version(major, 0), 90).isEmpty());
    assertTrue(nvrtc.objection(new Version(major - 1, 9), 90).orElseThrow().contains("too new"));
    assertTrue(nvrtc.objection(new Version(major, 0), 35).orElseThrow().contains("sm_35"));
  }

  @Test
  void passesTheMostParametersOfEveryTypeAtTheirSizes() {
    Kernel.Builder builder = Kernel.builder("*/ \"any\" name\n#error").out("NAN", INT64);
    StringBuilder body = new StringBuilder("NAN[i] = 0;");
    List<DataType<?>> types = DataType.values();
    long bytes = 0;
    for (int index = 0; index < 31; index++) {
      DataType<?> type = types.get(index % types.size());
      builder.in("p" + index, type);
      body.append("NAN[i] += sizeof *p").append(index).append(';');
      bytes += type.byteSize();
    }
    Kernel kernel = builder.c(body + "// ends in a comment \\").build();
    assertFalse(KernelSource.of(kernel).text().contains("any"));
    try (Device device = Ferry.open("cuda:0");
        DeviceArray<Long> sizes = device.allocate(INT64, 1);
        DeviceArray<Long> other = device.allocate(INT64, 2)) {
      Object[] arguments = new Object[32];
      arguments[0] = sizes;
      for (int index = 0; index < 31; index++) {
        arguments[index + 1] = other.reinterpret(types.get(index % types.size()));
      }
      device.defaultStream().launch(kernel, 1, arguments);
      assertArrayEquals(new long[] {bytes}, read(sizes));
    }
  }

  @Test
  void returnEndsOneItemEvenWhereAThreadRunsMany() {
    Kernel kernel =
        Kernel.builder("odd").out("y", INT64).c("if (i % 3 == 0) return; y[i] = i;").build();
    int items = Installed.gpu().multiprocessors() * 64 * Launcher.THREADS * 2 + 77;
    try (Device device = Ferry.open("cuda:0");
        DeviceArray<Long> y = device.allocate(INT64, items + 1)) {
      device.defaultStream().launch(kernel, items, y);
      assertArrayEquals(
          LongStream.rangeClosed(0, items).map(i -> i % 3 == 0 || i == items ? 0 : i).toArray(),
          read(y));
    }
  }

  @Test
  void whatOnlyCudaHasStillWorksBesideTheDialect() {
    Kernel kernel =
        Kernel.builder("own names")
            .scalar("min", INT64)
            .out("y", INT64)
            .c(
                """
                #define max(a, b) 40
                auto clamp = [](int a, int b, int c) { return a + b + c; };
                const float M_PI_F = 3;
                y[0] = max(1, 2) + clamp(1, 2, 3) + M_PI_F + 1'000LL;
                atomicAdd((unsigned long long *) y + 1, abs(min * 1LL));
                __device__ int labs(float);
                y[2] = labs(1.0f * FERRY_C_DIALECT);
                } }
                __device__ int labs(float a) { { return a + 1;
                """)
            .build();
    try (Device device = Ferry.open("cuda:0");
        DeviceArray<Long> y = device.allocate(INT64, 3)) {
      device.defaultStream().launch(kernel, 1, -7L, y);
      assertArrayEquals(new long[] {1049, 7, 2}, read(y));
    }
  }

  @Test
  void theLogCountsLinesFromTheStartOfTheBody() {
    Kernel kernel = Kernel.builder("k").in("x", FLOAT32).c("\n\nx[i] = max(1, 2);").build();
    String log =
        assertThrows(
                IllegalArgumentException.class, () -> nvrtc.compile(KernelSource.of(kernel), 90))
            .getMessage();
    assertTrue(log.contains("body(3): error"), log);
    assertFalse(log.contains("warning"), log);
  }

  @ParameterizedTest
  @CsvSource({"__trap();, CUDA_ERROR_LAUNCH_FAILED", "y[-1] = 0;, CUDA_ERROR_ILLEGAL_ADDRESS"})
  void aKernelThatCrashesFailsTheDeviceAtTheNextWait(String body, String status) {
    Installed.needStandIn(); // on a GPU it would end CUDA for the tests that follow
    try (Device device = Ferry.open("cuda:0");
        DeviceArray<Long> y = device.allocate(INT64, 1)) {
      device.defaultStream().launch(Kernel.builder("k").out("y", INT64).c(body).build(), 1, y);
      String message = assertThrows(DeviceException.class, device::synchronize).getMessage();
      assertTrue(message.contains(status), message);
    }
  }

  private static long[] read(DeviceArray<Long> array) {
    long[] values = new long[(int) array.length()];
    array.device().defaultStream().copy(array, HostArray.of(values));
    return values;
  }
}
