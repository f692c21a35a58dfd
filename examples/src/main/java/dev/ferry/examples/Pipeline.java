package dev.ferry.examples;

import static dev.ferry.DataType.FLOAT32;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.Ferry;
import dev.ferry.HostPinnedArray;
import dev.ferry.Profile;
import java.io.IOException;
import java.nio.file.Path;

/**
 * Streams an array through a device in chunks. While one chunk goes up, the one before is computed
 * and the one before that comes down. There are no events: Ferry sees which bytes each call uses.
 */
public final class Pipeline {
  private static final int SLOTS = 3;

  private Pipeline() {}

  /** Prints the profile of a run on the selected device, and writes pipeline-trace.json. */
  public static void main(String[] args) throws IOException {
    try (Device device = Ferry.open();
        HostPinnedArray<Float> input = device.allocatePinned(FLOAT32, 16 << 20).named("input");
        HostPinnedArray<Float> output = device.allocatePinned(FLOAT32, input.length())) {
      device.defaultStream().fill(input, 0.3f);
      try (Profile profile = device.startProfile()) {
        run(device, input, output, 1 << 20);
        System.out.println(profile.table());
        profile.writeTrace(Path.of("pipeline-trace.json"));
      }
      System.out.printf(
          "%s gives %s, and Java %s%n",
          device.info(), output.get(output.length() - 1), logistic(0.3f));
    }
  }

  /** Queues the work for all of {@code input}. Reading {@code output} waits for it. */
  static void run(
      Device device, HostPinnedArray<Float> input, HostPinnedArray<Float> output, long chunk) {
    try (DeviceArray<Float> ring = device.allocate(FLOAT32, SLOTS, chunk).named("ring")) {
      for (long start = 0; start < input.length(); start += chunk) {
        long length = Math.min(chunk, input.length() - start);
        DeviceArray<Float> slot = ring.select(0, start / chunk % SLOTS).subBuffer(0, length);
        device.uploadStream().copy(input.subBuffer(start, length), slot);
        device.computeStream().forEach(length, i -> slot.set(i, logistic(slot.get(i))));
        device.downloadStream().copy(slot, output.subBuffer(start, length));
      }
    }
  }

  /** The logistic map magnifies errors, so a wrong last bit shows in the result. */
  static float logistic(float start) {
    float value = start;
    for (int turn = 0; turn < 8; turn++) {
      value = 3.9f * (value - value * value);
    }
    return value;
  }
}
