package dev.ferry.blas;

import static dev.ferry.Access.READ_ONLY;
import static dev.ferry.Access.WRITE_ONLY;
import static dev.ferry.DataType.FLOAT32;
import static dev.ferry.DataType.FLOAT64;
import static dev.ferry.DataType.INT32;
import static dev.ferry.blas.Fixtures.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceOptions;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.Loan;
import dev.ferry.Stream;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Bad arguments get a clear error, and nothing is written or left open. */
@ParameterizedClass
@ValueSource(strings = {"library", "portable"})
class ArgumentsTest {
  private static final double[] START = IntStream.range(0, 144).asDoubleStream().toArray();

  private final String kind;
  private final Device device = Ferry.open("cpu:0");
  private final Stream stream = device.defaultStream();
  private final DeviceArray<Double> all = device.copyOf(HostArray.of(START));
  private final DeviceArray<Double> a = all.subBuffer(0, 6).reshape(2, 3).named("left");
  private final DeviceArray<Double> b = all.subBuffer(10, 12).reshape(3, 4).named("right");
  private final DeviceArray<Double> c = all.subBuffer(30, 8).reshape(2, 4).named("out");
  private Blas blas;

  ArgumentsTest(String kind) {
    this.kind = kind;
  }

  @BeforeEach
  void choose() {
    blas = on(device);
  }

  private Blas on(Device target) {
    return kind.equals("library") ? Fixtures.library(target) : Blas.portable(target);
  }

  @AfterEach
  void nothingWasWrittenOrLeftOpen() {
    try (device;
        all) {
      assertArrayEquals(START, all.toDoubleArray());
      assertEquals(all.byteSize(), device.memory().usedBytes());
    }
  }

  private static void refused(String words, Executable call) {
    assertRefused(IllegalArgumentException.class, words, call);
  }

  @Test
  void extentsMustMatch() {
    refused(
        "gemm needs the extents [m, k], [k, n] and [m, n], or one more extent before each for a"
            + " batch, but a is 'left' FLOAT64[2, 3], b is 'right' FLOAT64[4, 3] and c is 'out'"
            + " FLOAT64[2, 4]",
        () -> blas.gemm(stream, 1.0, a, b.transpose(), 0.0, c));
    refused("extents", () -> blas.gemm(stream, 1.0, a.slice(0, 0, 1), b, 0.0, c));
    refused("extents", () -> blas.gemm(stream, 1.0, a, b, 0.0, c.slice(1, 0, 0)));
    refused("extents", () -> blas.gemm(stream, 1.0, a.reshape(1, 2, 3), b, 0.0, c));
    refused("extents", () -> blas.gemm(stream, 1.0, a, b.select(1, 0), 0.0, c.select(1, 0)));
    refused(
        "extents",
        () ->
            blas.gemm(
                stream, 1.0, a.reshape(1, 2, 3), b.reshape(2, 3, 2), 0.0, c.reshape(2, 2, 2)));
    refused(
        "gemv needs the extents [m, k], [k] and [m]", () -> blas.gemv(stream, 1.0, a, b, 0.0, c));
    refused("extents", () -> blas.gemv(stream, 1.0, a, b.select(0, 0), 0.0, c.select(1, 0)));
  }

  @Test
  @SuppressWarnings({"unchecked", "rawtypes"})
  void typesMustBeOneOfTheFour() {
    DeviceArray<Integer> ints = all.reinterpret(INT32);
    refused(
        "FLOAT32, FLOAT64, COMPLEX64 or COMPLEX128",
        () ->
            blas.gemv(
                stream,
                1,
                ints.subBuffer(0, 1).reshape(1, 1),
                ints.subBuffer(1, 1),
                0,
                ints.subBuffer(2, 1)));
    DeviceArray floats = a.reinterpret(FLOAT32).subBuffer(0, 6).reshape(2, 3);
    refused("of one type", () -> blas.gemm(stream, 1.0, floats, b, 0.0, c));
    refused(
        "gemm on FLOAT64 needs a Double for alpha, not the Integer 1",
        () -> blas.gemm(stream, 1, (DeviceArray) a, (DeviceArray) b, 0.0, (DeviceArray) c));
  }

  @Test
  void theTargetMayShareNoByteWithAnInput() {
    DeviceArray<Double> square = all.subBuffer(0, 4).reshape(2, 2);
    refused(
        "gemm writes c, which overlaps b",
        () -> blas.gemm(stream, 1.0, c.slice(1, 0, 2), square, 0.0, square));
    refused(
        "overlaps a", () -> blas.gemm(stream, 0.0, a, b, 0.0, all.subBuffer(5, 8).reshape(2, 4)));
    refused(
        "gemv writes y, which overlaps x",
        () -> blas.gemv(stream, 1.0, a, all.subBuffer(10, 3), 0.0, all.subBuffer(12, 2)));
    assertFalse(all.slice(0, 0, 144, 2).overlaps(all.slice(0, 1, 144, 2)));
    assertTrue(all.slice(0, 0, 144, 2).overlaps(all.slice(0, 1, 144, 3)));
    assertFalse(all.overlaps(all.subBuffer(3, 0)));
  }

  @Test
  void accessIsRespected() {
    refused(
        "gemm reads b, but 'right' FLOAT64[3, 4] is WRITE_ONLY",
        () -> blas.gemm(stream, 1.0, a, b.withAccess(WRITE_ONLY), 0.0, c));
    refused("gemm writes c", () -> blas.gemm(stream, 1.0, a, b, 0.0, c.withAccess(READ_ONLY)));
    refused("unless beta is 0", () -> blas.gemm(stream, 1.0, a, b, 1.0, c.withAccess(WRITE_ONLY)));
  }

  @Test
  void everythingMustBeOpenAndOfThisDevice() {
    DeviceArray<Double> closed = device.allocate(FLOAT64, 2, 3).named("gone");
    closed.close();
    assertRefused(
        IllegalStateException.class,
        "'gone' is closed",
        () -> blas.gemm(stream, 0.0, closed, b, 0.0, c));
    Stream ended = device.newStream("ended");
    ended.close();
    assertRefused(IllegalStateException.class, "closed", () -> blas.gemm(ended, 1.0, a, b, 0.0, c));
    assertRefused(
        IllegalStateException.class,
        "closed",
        () -> blas.gemm(ended, 1.0, a.slice(0, 0, 0), b, 0.0, c.slice(0, 0, 0)));
    try (Device other = Ferry.open("cpu:0");
        DeviceArray<Double> far = other.allocate(FLOAT64, 2, 3)) {
      refused("another device's array", () -> blas.gemm(stream, 1.0, far, b, 0.0, c));
      refused("is another device's", () -> blas.gemm(other.defaultStream(), 1.0, a, b, 0.0, c));
    }
  }

  @Test
  void aNullIsNamed() {
    Class<NullPointerException> type = NullPointerException.class;
    assertRefused(type, "stream", () -> blas.gemm(null, 1.0, a, b, 0.0, c));
    assertRefused(type, "alpha", () -> blas.gemm(stream, null, a, b, 0.0, c));
    assertRefused(type, "beta", () -> blas.gemm(stream, 1.0, a, b, null, c));
    assertRefused(type, "opB", () -> blas.gemm(stream, 1.0, a, Op.NONE, b, null, 0.0, c));
    assertRefused(type, "x", () -> blas.gemv(stream, 1.0, a, null, 0.0, c));
    assertRefused(type, "device", () -> Blas.of(null));
    assertRefused(type, "device", () -> Blas.portable(null));
  }

  @Test
  void aLoanIsRefusedBeforeAnythingIsWritten() {
    try (Loan _ = stream.lend(b, WRITE_ONLY)) {
      assertThrows(IllegalStateException.class, () -> blas.gemm(stream, 1.0, a, b, 0.0, c));
    }
    // The portable product works on this batch in parts.
    try (DeviceArray<Double> big = device.allocate(FLOAT64, 3, 6, 400, 400)) {
      stream.fill(big, 1.0);
      try (Loan _ = stream.lend(big.select(0, 0).select(0, 5), WRITE_ONLY)) {
        assertThrows(
            IllegalStateException.class,
            () ->
                blas.gemm(stream, 1.0, big.select(0, 0), big.select(0, 1), 0.0, big.select(0, 2)));
      }
      assertEquals(1, big.get(2, 0, 0, 0));
    }
  }

  @Test
  void withNoRoomToPackOnlyThePortableProductGoesOn() {
    long bytes = 3L * 512 * 512 * Double.BYTES;
    try (Device tight =
            Ferry.open("cpu:0", DeviceOptions.defaults().withMemoryLimit(bytes + 300_000));
        DeviceArray<Double> whole = tight.allocate(FLOAT64, 3, 512, 512)) {
      DeviceArray<Double> gappy = whole.slice(1, 0, 340, 2).slice(2, 0, 340, 2);
      Stream own = tight.defaultStream();
      own.fill(whole, 1.0);
      Runnable product =
          () ->
              on(tight)
                  .gemm(own, 1.0, gappy.select(0, 0), gappy.select(0, 1), 0.0, gappy.select(0, 2));
      if (kind.equals("library")) {
        assertThrows(DeviceOutOfMemoryException.class, product::run);
      } else {
        product.run();
      }
      assertEquals(kind.equals("library") ? 1 : 170, whole.get(2, 0, 0));
      assertEquals(bytes, tight.memory().usedBytes());
    }
  }

  /** Whatever is passed, the call is refused and writes nothing, or it writes only its target. */
  @Test
  void wildArgumentsDoNoHarm() {
    SplittableRandom random = new SplittableRandom(7);
    List<Double> scalars = List.of(0.0, -0.0, 1.0, Double.NaN, Double.NEGATIVE_INFINITY, 1e308);
    int accepted = 0;
    int rounds = Fixtures.THOROUGH ? 4000 : 400;
    for (int round = 0; round < rounds; round++) {
      int rank = random.nextInt(1, 4);
      DeviceArray<Double> x = wild(random, Math.max(2, rank));
      DeviceArray<Double> y = wild(random, rank);
      DeviceArray<Double> z = wild(random, rank);
      Double alpha = scalars.get(random.nextInt(scalars.size()));
      Double beta = scalars.get(random.nextInt(scalars.size()));
      double[] before = z.toDoubleArray();
      try {
        if (rank == 1) {
          blas.gemv(stream, alpha, x, y, beta, z);
        } else {
          blas.gemm(stream, alpha, x, y, beta, z);
        }
        accepted++;
        stream.copy(HostArray.of(before).reshape(z.extents()), z);
      } catch (IllegalArgumentException e) {
        assertTrue(e.getMessage().matches("gem[mv] (needs the extents|writes).*"), e::getMessage);
      }
      assertArrayEquals(START, all.toDoubleArray());
    }
    assertTrue(accepted > rounds / 20 && accepted < rounds / 2, "Accepted: " + accepted);
  }

  private DeviceArray<Double> wild(SplittableRandom random, int likelyRank) {
    int rank = random.nextInt(12) == 0 ? random.nextInt(5) : likelyRank;
    long[] extents = new long[rank];
    Arrays.fill(extents, 3);
    long length = Math.powExact(3L, rank);
    DeviceArray<Double> view =
        all.subBuffer(random.nextLong(145 - length), length).reshape(extents);
    for (int axis = 0; axis < rank; axis++) {
      long[] steps = {1, Long.MAX_VALUE, 1L << 40, 1L << 31};
      view =
          switch (random.nextInt(12)) {
            case 0 -> view.slice(axis, 3, 3);
            case 1, 2 -> view.slice(axis, 0, 3, 2);
            default -> view.slice(axis, 2, 3, steps[random.nextInt(4)]);
          };
    }
    return random.nextBoolean() ? view : view.transpose();
  }
}
