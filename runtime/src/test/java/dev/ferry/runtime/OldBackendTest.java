package dev.ferry.runtime;

import static dev.ferry.DataType.INT32;
import static dev.ferry.Layout.ROW_MAJOR;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ferry.Capability;
import dev.ferry.Device;
import dev.ferry.DeviceInfo;
import dev.ferry.DeviceOptions;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.runtime.LateBackend.Talent;
import dev.ferry.spi.Backend;
import dev.ferry.spi.Driver;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** A backend that offers all of {@code Capability.values()}, and so some that it predates. */
class OldBackendTest {
  private static final class Boastful implements Backend {
    @Override
    public String name() {
      return "old";
    }

    @Override
    public List<DeviceInfo> devices() {
      DeviceInfo.Builder info = DeviceInfo.builder(name(), 0, "old").totalBytes(1 << 20);
      List.of(Capability.values()).forEach(info::support);
      return List.of(info.build());
    }

    @Override
    public Driver open(int index, DeviceOptions options) {
      return new LateBackend(Talent.PLAIN_COPIES, 1 << 20);
    }
  }

  @Test
  void adoptAndPinAreRefusedAndTheDeviceLives() {
    try (Device device = Ferry.open(new Boastful(), 0, DeviceOptions.defaults())) {
      HostArray<Integer> host = HostArray.of(INT32, Arena.ofAuto().allocate(16));
      assertThrows(
          UnsupportedOperationException.class,
          () -> device.adopt(1L << 20, () -> {}, INT32, ROW_MAJOR, 4));
      assertThrows(UnsupportedOperationException.class, () -> device.pin(host));
      assertEquals(Optional.empty(), device.failure());
    }
  }
}
