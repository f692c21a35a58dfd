package dev.ferry.backend.cuda;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.tck.BackendTck;
import org.junit.jupiter.api.AfterAll;

/** The whole kit, on the GPU or else on the stand-in, which must have had nothing to refuse. */
class CudaTckTest extends BackendTck {
  @Override
  protected String selector() {
    return "cuda";
  }

  @AfterAll
  static void theStandInRefusedNothingAndHoldsNothing() {
    if (Installed.isStandIn()) {
      assertEquals(0, Installed.takeRefusals(), "calls that the stand-in refused");
      assertEquals(0, Installed.get("OBJECTS"), "driver objects");
    }
  }
}
