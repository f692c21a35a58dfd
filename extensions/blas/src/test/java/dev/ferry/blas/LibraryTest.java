package dev.ferry.blas;

import static dev.ferry.DataType.COMPLEX64;
import static dev.ferry.DataType.FLOAT32;
import static dev.ferry.blas.Fixtures.THOROUGH;
import static dev.ferry.blas.Trial.Values.WHOLE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferry.ComplexFloat;
import dev.ferry.DataType;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.Profile.Activity;
import dev.ferry.Stream;
import dev.ferry.blas.Operand.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.FieldSource;

/** Each backend's library. */
@ParameterizedClass
@FieldSource(Fixtures.BACKENDS)
class LibraryTest {
  private final String backend;
  private Device device;
  private Blas blas;

  LibraryTest(String backend) {
    this.backend = backend;
  }

  @BeforeEach
  void open() {
    device = Fixtures.shared(backend);
    blas = Fixtures.library(device);
  }

  @AfterEach
  void nothingIsLeftOpen() {
    if (blas != null) {
      device.synchronize();
      assertEquals(0, device.memory().usedBytes());
    }
  }

  @Test
  void itIsTheVendors() {
    String vendor =
        Map.of("cpu", "OpenBLAS 0.", "opencl", "CLBlast", "cuda", "cuBLAS 1").get(backend);
    assertTrue(blas.name().startsWith(vendor), blas.name());
    assertEquals(blas.name(), Blas.nameFor(device.info()));
  }

  @Test
  void randomProductsOnRandomViewsMatchTheLoop() {
    Fixtures.needTimeToCompile(device);
    int trials = !THOROUGH ? 60 : backend.equals("opencl") ? 120 : 400;
    for (DataType<?> type : Fixtures.libraryTypes(device)) {
      for (int seed = 0; seed < trials; seed++) {
        new Trial<>(device, type, WHOLE, 1000L * type.byteSize() + seed).anyShape(blas, 9);
      }
    }
  }

  @Test
  void productsOfSeveralTilesMatchTheLoop() {
    Fixtures.needTimeToCompile(device);
    for (DataType<?> type : Fixtures.libraryTypes(device)) {
      for (int rank = 1; rank <= 3; rank++) {
        new Trial<>(device, type, WHOLE, rank).withAlpha().anyViews(blas, rank, 2, 67, 35, 41);
      }
    }
  }

  @Test
  void aLongBatchOfSmallProductsMatchesTheLoop() {
    Fixtures.needTimeToCompile(device);
    long count = CublasStandIn.isNeededBy(device.info()) ? 50 : 1500;
    new Trial<>(device, COMPLEX64, WHOLE, 1).withAlpha().anyViews(blas, 3, count, 3, 4, 2);
  }

  /** CLBlast's own batch would read and write these from the start of their buffers. */
  @Test
  void aBatchOfWholeTilesKeepsItsOffset() {
    assumeTrue(THOROUGH, "It runs long. Add -Dferry.tck.thorough=true.");
    // Small products take another kernel. Each of these matrices holds one number.
    int side = CublasStandIn.isNeededBy(device.info()) ? 16 : 1024;
    Stream stream = device.computeStream();
    try (DeviceArray<Float> a = device.allocate(FLOAT32, 3, side, side);
        DeviceArray<Float> b = device.allocate(FLOAT32, 3, side, side);
        DeviceArray<Float> c = device.allocate(FLOAT32, 3, side, side)) {
      for (int p = 0; p < 3; p++) {
        stream.fill(a.select(0, p), p + 1f);
        stream.fill(b.select(0, p), p + 2f);
      }
      blas.gemm(stream, 1f, a.slice(0, 1, 3), b.slice(0, 0, 3, 2), 0f, c.slice(0, 1, 3));
      float[] result = c.toFloatArray();
      float[] expected = {0, 2 * 2 * side, 3 * 4 * side};
      for (int i = 0; i < result.length; i++) {
        assertEquals(expected[i / side / side], result[i]);
      }
    }
  }

  /** With ten bits of each factor, as in TF32, the ones at the end would be lost. */
  @Test
  void floatsKeepAllTheirBits() {
    int side = Fixtures.compilesSlowly(device) ? 32 : 512;
    float odd = (1 << 13) + 1;
    Stream stream = device.computeStream();
    for (DataType<?> type : THOROUGH ? Fixtures.types(device) : Fixtures.libraryTypes(device)) {
      assertEquals(odd * side, firstOfProduct(stream, type, side, odd), type::name);
    }
  }

  private <T> double firstOfProduct(Stream stream, DataType<T> type, int side, float value) {
    try (DeviceArray<T> all = device.allocate(type, 3, side, side)) {
      T one = Numbers.of(type, 1, 0);
      stream.fill(all.select(0, 0), Numbers.of(type, value, 0));
      stream.fill(all.select(0, 1), one);
      blas.gemm(stream, one, all.select(0, 0), all.select(0, 1), one, all.select(0, 2));
      return Numbers.re(all.get(2, 0, 0));
    }
  }

  @Test
  void aViewThatBlasCanDescribeIsNotCopied() {
    Fixtures.needTimeToCompile(device);
    Stream stream = device.computeStream();
    ComplexFloat one = new ComplexFloat(1, 0);
    try (DeviceArray<ComplexFloat> all = device.allocate(COMPLEX64, 6, 12, 12)) {
      DeviceArray<ComplexFloat> a = all.select(0, 0).slice(0, 1, 11, 2).slice(1, 3, 8);
      DeviceArray<ComplexFloat> b = all.select(0, 1).slice(0, 0, 5).slice(1, 7, 12);
      DeviceArray<ComplexFloat> c = all.select(0, 2).slice(0, 2, 7).slice(1, 1, 6);
      assertEquals(0, copiesOf(() -> blas.gemm(stream, one, a, b.transpose(), one, c)));
      assertEquals(0, copiesOf(() -> blas.gemm(stream, one, a, b, one, c.transpose())));
      assertEquals(
          0,
          copiesOf(() -> blas.gemm(stream, one, a.transpose(), Op.CONJUGATE, b, Op.NONE, one, c)));
      assertEquals(
          0, copiesOf(() -> blas.gemv(stream, one, a, b.select(1, 0), one, c.select(1, 1))));
      assertEquals(
          0,
          copiesOf(
              () ->
                  blas.gemm(
                      stream,
                      one,
                      all.slice(0, 0, 6, 3),
                      all.slice(0, 1, 6, 3).permute(0, 2, 1),
                      one,
                      all.slice(0, 2, 6, 3))));
      DeviceArray<ComplexFloat> gappy = all.select(0, 3).slice(0, 0, 10, 2).slice(1, 0, 10, 2);
      assertEquals(1, copiesOf(() -> blas.gemm(stream, one, gappy, b, one, c)));
      assertEquals(
          backend.equals("cpu") ? 0 : 1,
          copiesOf(() -> blas.gemm(stream, one, a, Op.CONJUGATE, b, Op.NONE, one, c)));
    }
  }

  private long copiesOf(Runnable product) {
    long before = device.counters().count(Activity.DEVICE_COPY);
    product.run();
    return device.counters().count(Activity.DEVICE_COPY) - before;
  }

  @Test
  void threadsWithTheirOwnStreamsShareOneBlas() throws Exception {
    List<Callable<ComplexFloat>> tasks = new ArrayList<>();
    for (int t = 1; t <= 6; t++) {
      ComplexFloat value = new ComplexFloat(t, 0);
      tasks.add(() -> accumulate(value, 20));
    }
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      List<Future<ComplexFloat>> results = threads.invokeAll(tasks);
      for (int t = 1; t <= 6; t++) {
        assertEquals(20 * 5 * t * t, results.get(t - 1).get().re());
      }
    }
  }

  private ComplexFloat accumulate(ComplexFloat value, int rounds) {
    ComplexFloat one = new ComplexFloat(1, 0);
    try (Stream stream = device.newStream("worker");
        DeviceArray<ComplexFloat> a = device.allocate(COMPLEX64, 5, 5);
        DeviceArray<ComplexFloat> c = device.allocate(COMPLEX64, 5, 5)) {
      stream.fill(a, value);
      for (int round = 0; round < rounds; round++) {
        blas.gemm(stream, one, a, a, one, c);
      }
      return c.get(4, 4);
    }
  }

  @Test
  void blocksOfRowMajorMatricesMatchTheLoop() {
    Trial<ComplexFloat> trial = new Trial<>(device, COMPLEX64, WHOLE, 1).withAlpha();
    trial.opA = Op.NONE;
    trial.opB = Op.NONE;
    trial.run(blas, Plan.stepped(7, 5), Plan.dense(3, 5, 9), Plan.dense(1, 7, 9));
  }

  @Test
  void aTargetMayInterleaveWithAnInput() {
    Stream stream = device.computeStream();
    ComplexFloat one = new ComplexFloat(1, 0);
    try (DeviceArray<ComplexFloat> all = device.allocate(COMPLEX64, 4, 8)) {
      DeviceArray<ComplexFloat> a = all.slice(1, 0, 4);
      stream.fill(a, new ComplexFloat(3, 1));
      blas.gemm(stream, one, a, a, one, all.slice(1, 4, 8));
      assertEquals(new ComplexFloat(3, 1), all.get(3, 3));
      assertEquals(new ComplexFloat(32, 24), all.get(3, 4));
    }
  }

  @Test
  void denseMatricesOfWholeTilesMatchTheLoop() {
    Fixtures.needTimeToCompile(device);
    new Trial<>(device, COMPLEX64, WHOLE, 1)
        .withAlpha()
        .run(blas, Plan.dense(16, 2, 16, 32), Plan.dense(0, 2, 32, 16), Plan.dense(3, 2, 16, 16));
  }
}
