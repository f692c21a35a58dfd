package dev.ferry.blas;

import static dev.ferry.DataType.COMPLEX128;
import static dev.ferry.DataType.FLOAT64;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.ComplexDouble;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.HostArray;
import dev.ferry.Stream;
import java.util.Arrays;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The examples in docs/blas.md, which quotes this file. */
class ManualTest {
  private final Device device = Fixtures.shared("cpu");
  private final Stream stream = device.defaultStream();
  private final Blas blas = Blas.of(device);

  @BeforeAll
  static void assertionsAreOn() {
    assertTrue(ManualTest.class.desiredAssertionStatus());
  }

  @Test
  void aProduct() {
    Blas blas = Blas.of(device);
    try (DeviceArray<Double> a =
            device.copyOf(HostArray.of(new double[] {1, 2, 3, 4, 5, 6}).reshape(2, 3));
        DeviceArray<Double> c = device.allocate(FLOAT64, 2, 2);
        DeviceArray<Double> y = device.allocate(FLOAT64, 2)) {
      blas.gemm(stream, 1.0, a, a.transpose(), 0.0, c);
      assert Arrays.equals(c.toDoubleArray(), new double[] {14, 32, 32, 77});
      blas.gemv(stream, 1.0, a, a.select(0, 1), 0.0, y);
      assert Arrays.equals(y.toDoubleArray(), new double[] {32, 77});
    }
  }

  @Test
  void aBatchWithConjugates() {
    ComplexDouble one = new ComplexDouble(1, 0);
    ComplexDouble zero = new ComplexDouble(0, 0);
    try (DeviceArray<ComplexDouble> psi = device.allocate(COMPLEX128, 1000, 8, 3);
        DeviceArray<ComplexDouble> overlaps = device.allocate(COMPLEX128, 1000, 3, 3)) {
      stream.fill(psi, new ComplexDouble(3, 4));
      blas.gemm(stream, one, psi.permute(0, 2, 1), Op.CONJUGATE, psi, Op.NONE, zero, overlaps);
      assert overlaps.get(999, 2, 1).re() == 8 * 25;
    }
  }

  @Test
  void oneResult() {
    try (DeviceArray<Double> a =
            device.copyOf(HostArray.of(new double[] {0.1, 0.2, 0.3}).reshape(1, 3));
        DeviceArray<Double> c = device.allocate(FLOAT64, 1, 1)) {
      Blas.portable(device).gemm(stream, 1.0, a, a.transpose(), 0.0, c);
      assert c.get(0, 0) == 0.1 * 0.1 + 0.2 * 0.2 + 0.3 * 0.3;
    }
  }
}
