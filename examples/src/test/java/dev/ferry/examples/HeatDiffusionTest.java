package dev.ferry.examples;

import static dev.ferry.Capability.KERNELS;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.Device;
import dev.ferry.DeviceInfo;
import dev.ferry.Ferry;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;

class HeatDiffusionTest {
  /** Odd, so that two strips differ in width. */
  static final int SIZE = 101;

  static final int STEPS = 75;
  static final String DIGEST = Digest.of(inJava(SIZE, STEPS));

  /** What the demo printed in 0.1.0, with a kernel in C and another in Java. */
  static final String FIRST_RELEASE_DIGEST =
      "a4ab109b605886a9c5bd0c866c117c42f11771e5ac2ab6247a673fde5ecab8e7";

  @TempDir Path folder;

  @ParameterizedTest
  @FieldSource(Backends.ALL)
  void oneDeviceGivesTheBitsOfPlainJava(String backend) throws IOException {
    Backends.first(backend, KERNELS);
    try (Device device = Ferry.open(backend + ":0")) {
      assertEquals(DIGEST, HeatDiffusion.run(List.of(device), SIZE, STEPS, folder).digest());
      assertEquals(0, device.memory().usedBytes());
    }
  }

  @ParameterizedTest
  @FieldSource(Backends.ALL)
  void theDemoFindsASecondDeviceAndGivesTheSameBits(String backend) throws IOException {
    Backends.atLeastTwo(backend, KERNELS);
    String before = System.getProperty("ferry.backend", "");
    System.setProperty("ferry.backend", backend + ":1");
    HeatDiffusion.Result result;
    try {
      result = HeatDiffusion.run(SIZE, STEPS, folder.resolve("new"));
    } finally {
      System.setProperty("ferry.backend", before);
    }
    assertEquals(List.of(1, 0), result.devices().stream().map(DeviceInfo::index).toList());
    assertEquals(DIGEST, result.digest());
    assertTrue(
        result.report().contains(DIGEST) && result.report().contains("halo"), result.report());
    assertEquals(2, result.traces().size());
    for (Path trace : result.traces()) {
      Map<String, List<String>> lanes = Trace.lanes(trace);
      assertEquals(Set.of("upload", "compute", "download"), lanes.keySet());
      assertEquals(STEPS, Collections.frequency(lanes.get("compute"), "kernel Strip.java"));
    }
  }

  @ParameterizedTest
  @FieldSource(Backends.ALL)
  void halosCrossBetweenBackends(String backend) throws IOException {
    Backends.first(backend, KERNELS);
    try (Device left = Ferry.open("cpu");
        Device middle = Ferry.open(backend + ":0");
        Device right = Ferry.open("cpu")) {
      List<Device> devices = List.of(left, middle, right);
      assertEquals(DIGEST, HeatDiffusion.run(devices, SIZE, STEPS, folder).digest());
    }
  }

  @ParameterizedTest
  @CsvSource({"8, 3", "40, 0"})
  void theSmallestRunsWork(int size, int steps) throws IOException {
    try (Device left = Ferry.open("cpu");
        Device right = Ferry.open("cpu")) {
      assertEquals(
          Digest.of(inJava(size, steps)),
          HeatDiffusion.run(List.of(left, right), size, steps, folder).digest());
    }
  }

  @Test
  void thePictureInTheDocsIsWhatTheDefaultsDraw() throws IOException {
    try (Device device = Ferry.open("cpu")) {
      HeatDiffusion.Result result =
          HeatDiffusion.run(
              List.of(device), HeatDiffusion.DEFAULT_SIZE, HeatDiffusion.DEFAULT_STEPS, folder);
      assertArrayEquals(pixels(Path.of("../docs/heat.png")), pixels(result.picture()));
      assertEquals(FIRST_RELEASE_DIGEST, result.digest());
    }
  }

  @ParameterizedTest
  @CsvSource({"7, 1, 7", "8193, 1, 8193", "64, -5, -5"})
  void badNumbersAreNamedAndNothingIsWritten(int size, int steps, String named) {
    Path out = folder.resolve("out");
    try (Device device = Ferry.open("cpu")) {
      Exception refusal =
          assertThrows(
              IllegalArgumentException.class,
              () -> HeatDiffusion.run(List.of(device), size, steps, out));
      assertTrue(refusal.getMessage().contains(named), refusal.getMessage());
    }
    assertFalse(Files.exists(out));
  }

  private static int[] pixels(Path file) throws IOException {
    BufferedImage image = ImageIO.read(file.toFile());
    return image.getRGB(0, 0, image.getWidth(), image.getHeight(), null, 0, image.getWidth());
  }

  private static float[] inJava(int width, int steps) {
    Plate plate = new Plate(width, width / 2);
    float[] now = new float[width * plate.height()];
    for (int step = 0; step <= steps; step++) {
      float[] next = new float[now.length];
      for (int k = 0; k < now.length; k++) {
        float held = plate.heldAt(k % width, k / width);
        if (held > 0 || step == 0) {
          next[k] = Math.max(held, Plate.COLD);
        } else {
          next[k] = 0.2f * (now[k] + now[k - 1] + now[k + 1] + now[k - width] + now[k + width]);
        }
      }
      now = next;
    }
    return now;
  }
}
