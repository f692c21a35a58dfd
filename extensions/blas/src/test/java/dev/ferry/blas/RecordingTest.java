package dev.ferry.blas;

import static dev.ferry.DataType.FLOAT64;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.Recording;
import dev.ferry.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecordingTest {
  private final Device device = Fixtures.shared("cpu");
  private final Stream stream = device.defaultStream();

  /** The larger would use scratch memory, which a recording cannot have. */
  @ParameterizedTest
  @ValueSource(ints = {3, 70})
  void thePortableProductCanBeRecorded(int side) {
    Blas blas = Blas.portable(device);
    try (DeviceArray<Double> a = device.allocate(FLOAT64, side, side);
        DeviceArray<Double> c = device.allocate(FLOAT64, side, side);
        Recording step =
            device.record(
                s -> {
                  blas.gemm(s, 1.0, a, a.transpose(), 1.0, c);
                  blas.gemm(s, 0.0, a, a, 2.0, c);
                })) {
      stream.fill(a, 1.0);
      stream.replay(step);
      stream.replay(step);
      assertEquals(6 * side, c.get(side - 1, 1));
    }
  }

  @Test
  void aLibrarysCannot() {
    Blas blas = Fixtures.library(device);
    try (DeviceArray<Double> a = device.allocate(FLOAT64, 3, 3);
        DeviceArray<Double> c = device.allocate(FLOAT64, 3, 3)) {
      assertThrows(
          IllegalStateException.class, () -> device.record(s -> blas.gemm(s, 1.0, a, a, 0.0, c)));
    }
  }
}
