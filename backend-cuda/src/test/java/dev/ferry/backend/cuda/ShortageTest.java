package dev.ferry.backend.cuda;

import static dev.ferry.DataType.INT32;
import static dev.ferry.DataType.INT8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.Kernel;
import dev.ferry.spi.Driver;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** CUDA takes device memory to load a module and to launch, and may find none. */
@ExtendWith(Installed.class)
class ShortageTest {
  private static final Kernel ADD =
      Kernel.builder("add").inOut("x", INT32).c("x[i] += 10;").build();

  private Device device;
  private DeviceArray<Integer> x;

  @BeforeEach
  void open() {
    Installed.needStandIn();
    Installed.needNvrtc();
    device = Ferry.open("cuda:0");
    x = device.copyOf(HostArray.of(new int[] {1, 2, 3, 4}));
    assertHolds(1, 2, 3, 4);
  }

  @AfterEach
  void close() {
    if (device != null) {
      x.close();
      device.close();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"MODULE_BYTES", "STACK_BYTES"})
  void aLaunchTakesThePoolsIdleMemory(String need) {
    needMoreThanIsFreeBesideAnIdleBlock(need);
    device.defaultStream().launch(ADD, 4, x);
    assertHolds(11, 12, 13, 14);
  }

  @ParameterizedTest
  @ValueSource(strings = {"MODULE_BYTES", "STACK_BYTES"})
  void aLaunchThatFindsNoRoomDoesNothingAndTheDeviceGoesOn(String need) {
    Installed.set(need, Installed.get("MEMORY"));
    assertThrows(DeviceOutOfMemoryException.class, () -> device.defaultStream().launch(ADD, 4, x));
    assertEquals(Optional.empty(), device.failure());
    Installed.set(need, 0);
    device.defaultStream().launch(ADD, 3, x);
    assertHolds(11, 12, 13, 4);
  }

  @Test
  void aStridedFillSurvivesAShortage() {
    needMoreThanIsFreeBesideAnIdleBlock("STACK_BYTES");
    device.defaultStream().fill(x.slice(0, 0, 4, 2), 7);
    assertHolds(7, 2, 7, 4);
  }

  @Test
  void aStridedCopySurvivesAShortage() {
    try (DeviceArray<Integer> y = device.copyOf(HostArray.of(new int[] {8, 9}))) {
      needMoreThanIsFreeBesideAnIdleBlock("STACK_BYTES");
      device.defaultStream().copy(y, x.slice(0, 0, 4, 2));
      assertHolds(8, 2, 9, 4);
    }
  }

  private void needMoreThanIsFreeBesideAnIdleBlock(String need) {
    device.allocate(INT8, 4 << 20).close();
    device.synchronize();
    try (Driver driver = CudaDriver.open(Installed.gpu())) {
      Installed.set(need, driver.freeBytes().orElseThrow() + (1 << 20));
    }
  }

  private void assertHolds(int... expected) {
    int[] found = new int[expected.length];
    device.defaultStream().copy(x, HostArray.of(found));
    assertArrayEquals(expected, found);
  }
}
