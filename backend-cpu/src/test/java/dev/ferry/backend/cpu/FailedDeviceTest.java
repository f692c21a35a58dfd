package dev.ferry.backend.cpu;

import static dev.ferry.DataType.INT32;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceException;
import dev.ferry.Ferry;
import dev.ferry.Kernel;
import org.junit.jupiter.api.Test;

class FailedDeviceTest {
  @Test
  void aKernelThatThrowsFailsTheDeviceWhoseFiguresCanStillBeLogged() {
    Kernel stray =
        Kernel.builder("stray")
            .out("y", INT32)
            .java((arguments, _, _) -> arguments.segment("y").asSlice(41))
            .build();
    try (Device device = Ferry.open("cpu");
        DeviceArray<Integer> y = device.allocate(INT32, 10)) {
      device.defaultStream().launch(stray, 1, y);
      String message = assertThrows(DeviceException.class, device::synchronize).getMessage();
      assertTrue(message.contains("'stray'"), message);
      assertEquals(40, device.memory().usedBytes());
      assertTrue(device.memory().freeBytes().isEmpty());
    }
  }
}
