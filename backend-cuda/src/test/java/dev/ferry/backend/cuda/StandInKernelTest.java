package dev.ferry.backend.cuda;

import static dev.ferry.DataType.FLOAT64;
import static dev.ferry.DataType.INT32;
import static dev.ferry.DataType.INT64;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceException;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.Kernel;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** The stand-in runs kernels as a GPU would, and traps where a GPU's result is undefined. */
@ExtendWith({Installed.class, NativeErrors.class})
class StandInKernelTest {
  /** An expression in {@code n}, the last value for which it is defined, and the next. */
  record Edge(String expression, int defined, long result, int undefined) {}

  static final List<Edge> EDGES =
      List.of(
          new Edge("n + 0x7ffffff0", 15, Integer.MAX_VALUE, 16),
          new Edge("-0x7ffffff0 - n", 16, Integer.MIN_VALUE, 17),
          new Edge("n * 0x4000000000000000", 1, 1L << 62, 2),
          new Edge("-n", -Integer.MAX_VALUE, Integer.MAX_VALUE, Integer.MIN_VALUE),
          new Edge("7 / n", 1, 7, 0),
          new Edge("n / (int) (i - 1)", -Integer.MAX_VALUE, Integer.MAX_VALUE, Integer.MIN_VALUE),
          new Edge("1u << n", 31, 1L << 31, 32),
          new Edge("(int64_t) -8 >> n", 0, -8, -1),
          new Edge("(int) (n * 0x1p30f)", 1, 1 << 30, 2),
          new Edge("(unsigned) (n * 1.0)", 0, 0, -1));

  private static final Kernel AT_THE_EDGE =
      Kernel.builder("edge")
          .scalar("which", INT32)
          .scalar("n", INT32)
          .out("y", INT64)
          .c(
              IntStream.range(0, EDGES.size())
                  .mapToObj(k -> "if (which == %s) *y = %s;".formatted(k, EDGES.get(k).expression))
                  .collect(Collectors.joining("\n")))
          .build();

  @BeforeEach
  void needNvrtc() {
    Installed.needNvrtc();
  }

  @ParameterizedTest
  @FieldSource("EDGES")
  void trapsJustWhereTheResultIsUndefined(Edge edge) {
    Installed.needStandIn();
    try (Device device = Ferry.open("cuda:0");
        DeviceArray<Long> y = device.allocate(INT64, 1)) {
      long[] found = new long[1];
      device.defaultStream().launch(AT_THE_EDGE, 1, EDGES.indexOf(edge), edge.defined, y);
      device.defaultStream().copy(y, HostArray.of(found));
      assertEquals(edge.result, found[0]);
      device.defaultStream().launch(AT_THE_EDGE, 1, EDGES.indexOf(edge), edge.undefined, y);
      String message = assertThrows(DeviceException.class, device::synchronize).getMessage();
      assertTrue(message.contains("CUDA_ERROR_LAUNCH_FAILED"), message);
    }
  }

  @Test
  void hasAtomicsAndIntrinsics() {
    Kernel kernel =
        Kernel.builder("intrinsics")
            .inOut("n", INT32)
            .inOut("w", INT64)
            .inOut("d", FLOAT64)
            .c(
                """
                #if defined __CUDACC__ && __CUDA_ARCH__ >= 600
                atomicAdd(n, 0x40000001); atomicAdd((unsigned *) n + 1, 2u);
                atomicAdd((float *) n + 2, 0.5f); atomicAdd(d, 0.25);
                atomicAdd((unsigned long long *) w, 1ull << 40);
                atomicMin(n + 3, (int) -i); atomicMax(n + 4, (int) i); atomicOr(n + 5, 1 << i % 4);
                __threadfence();
                if (atomicCAS(n + 6, 0, 9) != 0) return;
                n[8] += 1 + atomicExch(n + 7, __float_as_int(rsqrtf(__int_as_float(0x40800000))));
                n[9] = __clz(0) + 100 * __clzll(5) + 10000 * (__popc(7) + __popcll(-1));
                n[10] = __brev(6); w[1] = __brevll(6);
                w[2] = __mul64hi(-3, 1ll << 62); w[3] = __umul64hi(-3, 1ll << 62);
                w[4] = __double_as_longlong(2 * __longlong_as_double(0x3ff0000000000000));
                #endif
                """)
            .build();
    int[] ints = new int[11];
    long[] longs = new long[5];
    double[] sum = new double[1];
    try (Device device = Ferry.open("cuda:0");
        DeviceArray<Integer> n = device.allocate(INT32, ints.length);
        DeviceArray<Long> w = device.allocate(INT64, longs.length);
        DeviceArray<Double> d = device.allocate(FLOAT64, 1)) {
      device.defaultStream().launch(kernel, 1000, n, w, d);
      device.defaultStream().copy(n, HostArray.of(ints));
      device.defaultStream().copy(w, HostArray.of(longs));
      device.defaultStream().copy(d, HostArray.of(sum));
    }
    int floatSum = Float.floatToIntBits(500);
    int half = Float.floatToIntBits(0.5f);
    assertArrayEquals(
        new int[] {1000, 2000, floatSum, -999, 999, 15, 9, half, 1, 676_132, Integer.reverse(6)},
        ints);
    assertArrayEquals(
        new long[] {
          1000L << 40,
          Long.reverse(6),
          Math.multiplyHigh(-3, 1L << 62),
          Math.unsignedMultiplyHigh(-3, 1L << 62),
          Double.doubleToLongBits(2)
        },
        longs);
    assertEquals(250, sum[0]);
  }
}
