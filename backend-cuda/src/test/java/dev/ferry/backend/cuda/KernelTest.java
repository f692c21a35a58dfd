package dev.ferry.backend.cuda;

import static dev.ferry.DataType.FLOAT32;
import static dev.ferry.DataType.FLOAT64;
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
  void hasTheConstantsThatOpenClHas() {
    Kernel kernel =
        Kernel.builder("constants")
            .out("r", FLOAT64)
            .out("n", INT64)
            .c(
                """
                r[0] = -INFINITY; r[1] = NAN; r[2] = M_PI; r[3] = M_LN2; r[4] = M_LN10;
                r[5] = FLT_MAX; r[6] = FLT_MIN; r[7] = FLT_EPSILON; r[8] = DBL_MAX; r[9] = DBL_MIN;
                n[0] = INT_MIN; n[1] = UINT_MAX; n[2] = LONG_MIN; n[3] = LONG_MAX; n[4] = ULONG_MAX / 4;
                """)
            .build();
    double[] expected = {
      Double.NEGATIVE_INFINITY,
      Double.NaN,
      0x1.921fb54442d18p1,
      0x1.62e42fefa39efp-1,
      0x1.26bb1bbb55516p1,
      0x1.fffffep127,
      0x1p-126,
      0x1p-23,
      0x1.fffffffffffffp1023,
      0x1p-1022
    };
    try (Device device = Ferry.open("cuda:0");
        DeviceArray<Double> reals = device.allocate(FLOAT64, expected.length);
        DeviceArray<Long> integers = device.allocate(INT64, 5)) {
      device.defaultStream().launch(kernel, 1, reals, integers);
      double[] found = new double[expected.length];
      device.defaultStream().copy(reals, HostArray.of(found));
      assertArrayEquals(expected, found);
      assertArrayEquals(
          new long[] {Integer.MIN_VALUE, 0xffffffffL, Long.MIN_VALUE, Long.MAX_VALUE, -1L >>> 2},
          read(integers));
    }
  }

  @Test
  void theLogCountsLinesFromTheStartOfTheBody() {
    Kernel kernel = Kernel.builder("k").in("x", FLOAT32).c("\n\nx[i] = 1;").build();
    String log =
        assertThrows(
                IllegalArgumentException.class, () -> nvrtc.compile(KernelSource.of(kernel), 90))
            .getMessage();
    assertTrue(log.contains("body(3): error"), log);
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
