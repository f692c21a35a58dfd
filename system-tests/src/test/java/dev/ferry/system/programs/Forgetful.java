package dev.ferry.system.programs;

import static dev.ferry.DataType.INT32;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.Ferry;
import dev.ferry.HostPinnedArray;
import dev.ferry.Stream;

/** Returns from {@code main} with a device, its arrays and its work all left as they are. */
public final class Forgetful {
  private Forgetful() {}

  /** Takes a selector. */
  public static void main(String[] arguments) {
    Device device = Ferry.open(arguments[0]);
    device.startProfile();
    Stream stream = device.newStream("forgotten");
    HostPinnedArray<Integer> pinned = device.allocatePinned(INT32, 1 << 20);
    DeviceArray<Integer> array = device.allocate(INT32, 1 << 20);
    pinned.segment().fill((byte) 1);
    for (int i = 0; i < 20; i++) {
      device.uploadStream().copy(pinned, array);
      stream.copy(array, pinned);
    }
    stream.record().toFuture();
    System.out.println("returning");
  }
}
