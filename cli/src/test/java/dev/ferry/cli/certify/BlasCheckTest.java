package dev.ferry.cli.certify;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.DataType;
import dev.ferry.Device;
import dev.ferry.Ferry;
import dev.ferry.blas.Blas;
import dev.ferry.tck.runner.Required;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class BlasCheckTest {
  @AutoClose private final Device device = Ferry.open("cpu:0");

  @Test
  void thePortableProductPasses() {
    assertEquals("portable has the bits of Java's loop in 4", BlasCheck.portable(device));
  }

  @Test
  void theLibraryPasses() {
    assertEquals(library().name() + " is exact in 16 products", BlasCheck.library(device));
  }

  /** A library adds in its own order, so it stands for a portable product that has gone wrong. */
  @Test
  void otherBitsFail() {
    Blas library = library();
    BlasTrial<?> trial = new BlasTrial<>(device, DataType.COMPLEX64, BlasTrial.Values.FRACTIONS);
    String message =
        assertThrows(IllegalStateException.class, () -> trial.run(library, BlasTrial.Kind.BLOCKS))
            .getMessage();
    assertTrue(message.contains("is wrong for COMPLEX64 (blocks): element"), message);
  }

  private Blas library() {
    Blas.fallbackReason(device.info()).ifPresent(reason -> Required.failOrSkip("blas", reason));
    return Blas.of(device);
  }
}
