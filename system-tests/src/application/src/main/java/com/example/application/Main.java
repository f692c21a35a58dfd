package com.example.application;

import static dev.ferry.DataType.INT32;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.Profile;
import dev.ferry.interchange.Safetensors;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;

/** Transposes a matrix on the selected device, by a way that needs each of the runtime's parts. */
public final class Main {
  private Main() {}

  /** Prints the backend and the result. */
  public static void main(String[] arguments) throws IOException {
    int[] values = {1, 2, 3, 4, 5, 6};
    try (Device device = Ferry.open();
        Profile profile = device.startProfile();
        DeviceArray<Integer> matrix = device.copyOf(HostArray.of(values).reshape(2, 3));
        HostPinnedArray<Integer> pinned = device.allocatePinned(INT32, 3, 2)) {
      Path file = Path.of("matrix.safetensors");
      Safetensors.write(device.defaultStream(), Map.of("matrix", matrix), file);
      device.defaultStream().fill(matrix, 0);
      Safetensors.readInto(device.uploadStream(), file, Map.of("matrix", matrix));
      device.downloadStream().copy(matrix.transpose(), pinned);
      device.defaultStream().copy(HostArray.of(INT32, pinned.segment()), HostArray.of(values));
      profile.writeTrace(Path.of("trace.json"));
      System.out.println(device.info().backend() + " " + Arrays.toString(values));
    }
  }
}
