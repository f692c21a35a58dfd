package dev.ferry.blas;

import static dev.ferry.blas.Fixtures.THOROUGH;
import static dev.ferry.blas.Trial.Values.FRACTIONS;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.DataType;
import dev.ferry.Device;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Every backend gives the bits of one loop, and so of every other. */
class PortableTest {
  @ParameterizedTest
  @FieldSource(Fixtures.BACKENDS)
  void randomProductsOnRandomViewsHaveTheBitsOfTheLoop(String backend) {
    try (Device device = Fixtures.open(backend)) {
      Blas blas = Fixtures.portable(device);
      assertEquals("portable", blas.name());
      List<DataType<?>> types = Fixtures.types(device);
      // Nearly every trial is another kernel to compile.
      boolean isSlow = Fixtures.compilesSlowly(device);
      for (int seed = 0; seed < (isSlow ? THOROUGH ? 4 : 1 : 4); seed++) {
        DataType<?> type = types.get((seed + 3) % types.size());
        new Trial<>(device, type, FRACTIONS, seed)
            .withAlpha()
            .anyViews(blas, 3 - seed % 3, 2, 19, 21, 37);
      }
      for (int seed = 0; seed < (isSlow ? 0 : THOROUGH ? 200 : 40); seed++) {
        new Trial<>(device, types.get(seed % types.size()), FRACTIONS, seed).anyShape(blas, 9);
      }
      device.synchronize();
      assertEquals(0, device.memory().usedBytes());
    }
  }
}
