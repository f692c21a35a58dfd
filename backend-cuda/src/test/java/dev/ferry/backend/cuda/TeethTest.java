package dev.ferry.backend.cuda;

import static dev.ferry.DataType.INT32;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceException;
import dev.ferry.Ferry;
import dev.ferry.HostPinnedArray;
import dev.ferry.Stream;
import dev.ferry.tck.report.Outcome;
import dev.ferry.tck.report.Request;
import dev.ferry.tck.runner.Kit;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A backend that dropped a wait or a context switch would fail on the stand-in, every time. */
@ExtendWith(Installed.class)
class TeethTest {
  /** Two operations on one array, of which the later must wait for the earlier. */
  enum Hazard {
    READ_AFTER_WRITE,
    WRITE_AFTER_READ,
    WRITE_AFTER_WRITE
  }

  @BeforeEach
  void needStandIn() {
    Installed.needStandIn();
  }

  @ParameterizedTest
  @EnumSource
  void aDroppedWaitGivesWrongBytesWhicheverStreamIsAwaitedFirst(Hazard hazard) {
    for (int seed = 0; seed < 20; seed++) {
      Installed.set("SEED", seed);
      Installed.set("DROP_WAITS", 0);
      assertEquals(1, race(hazard, seed % 2));
      Installed.set("DROP_WAITS", 1);
      assertNotEquals(1, race(hazard, seed % 2), "seed " + seed);
    }
  }

  /** Returns 1 if the operations took effect in order. */
  private static int race(Hazard hazard, int awaitedFirst) {
    try (Device device = Ferry.open("cuda:0");
        DeviceArray<Integer> array = device.allocate(INT32, 64);
        HostPinnedArray<Integer> seen = device.allocatePinned(INT32, 64)) {
      Stream earlier = device.uploadStream();
      Stream later = device.computeStream();
      earlier.fill(array, hazard == Hazard.WRITE_AFTER_READ ? 1 : 2);
      earlier.fill(seen, 3);
      device.synchronize();
      switch (hazard) {
        case READ_AFTER_WRITE -> {
          earlier.fill(array, 1);
          later.copy(array, seen);
        }
        case WRITE_AFTER_READ -> {
          earlier.copy(array, seen);
          later.fill(array, 2);
        }
        case WRITE_AFTER_WRITE -> {
          earlier.fill(array, 4);
          later.fill(array, 1);
        }
      }
      List.of(earlier, later).get(awaitedFirst).synchronize();
      device.synchronize();
      if (hazard == Hazard.WRITE_AFTER_WRITE) {
        later.copy(array, seen);
      }
      return seen.get(0);
    }
  }

  @Test
  void theKitBlamesOrderingForADroppedWait() {
    Installed.set("DROP_WAITS", 1);
    Request request = Request.of("cuda:0").withRules(List.of("ORDER-2"));
    assertTrue(
        Kit.run(request, _ -> {}).results().stream()
            .anyMatch(result -> result.outcome() == Outcome.FAILED));
    // Without its waits, the runtime also frees memory that is still in use.
    Installed.takeRefusals();
  }

  @Test
  void aDroppedContextSwitchIsRefused() {
    try (Device device = Ferry.open("cuda:0");
        DeviceArray<Integer> array = device.allocate(INT32, 64)) {
      device.defaultStream().fill(array, 1);
      Installed.set("DROP_CONTEXT_SWITCHES", 1);
      DeviceException thrown =
          assertThrows(DeviceException.class, () -> device.defaultStream().fill(array, 2));
      Installed.heal();
      assertTrue(thrown.getMessage().contains("CUDA_ERROR_INVALID_CONTEXT"), thrown.getMessage());
    }
    assertEquals(1, Installed.takeRefusals());
  }
}
