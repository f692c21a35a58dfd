package dev.ferry.examples;

import static dev.ferry.Capability.KERNELS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.Device;
import dev.ferry.Ferry;
import dev.ferry.tck.fork.Transcript;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;

class ImageFilterTest {
  @TempDir Path folder;

  @ParameterizedTest
  @FieldSource(Backends.ALL)
  void planesAndCountsAreThoseOfPlainJava(String backend) throws IOException {
    Backends.first(backend, KERNELS);
    try (Device device = Ferry.open(backend + ":0")) {
      check(device, picture(37, 23));
      assertEquals(0, device.memory().usedBytes());
    }
  }

  @ParameterizedTest
  @CsvSource({"1, 1", "1, 5", "5, 1"})
  void thinPicturesWork(int width, int height) throws IOException {
    try (Device device = Ferry.open("cpu")) {
      check(device, picture(width, height));
    }
  }

  @Test
  void greysKeepTheirValuesAndAlphaAndPalettesAreResolved() throws IOException {
    assertEquals(List.of(100, 100, 100), onePixel(BufferedImage.TYPE_BYTE_GRAY, 100));
    assertEquals(List.of(0x9a, 0x9a, 0x9a), onePixel(BufferedImage.TYPE_USHORT_GRAY, 0x9a12));
    assertEquals(List.of(255, 255, 255), onePixel(BufferedImage.TYPE_BYTE_BINARY, 1));
    assertEquals(List.of(1, 2, 200), onePixel(BufferedImage.TYPE_INT_ARGB, 1, 2, 200, 7));
    // The default palette starts with a cube of six levels, 51 apart.
    assertEquals(List.of(51, 102, 153), onePixel(BufferedImage.TYPE_BYTE_INDEXED, 36 + 12 + 3));
  }

  @Test
  void badFilesAreNamedWithTheirFault() throws IOException {
    byte[] sound = Files.readAllBytes(write(picture(37, 23)));
    byte[] huge = ByteBuffer.wrap(sound.clone()).putInt(16, 40_000).putInt(20, 30_000).array();
    assertRefused(folder.resolve("absent.png"), "does not exist");
    assertRefused(folder, "is a folder");
    assertRefused(Files.write(folder.resolve("empty.png"), new byte[0]), "is not a PNG");
    assertRefused(Files.writeString(folder.resolve("text.png"), "Not a picture"), "is not a PNG");
    assertRefused(Files.write(folder.resolve("cut.png"), Arrays.copyOf(sound, 99)), "is damaged");
    assertRefused(Files.write(folder.resolve("huge.png"), huge), "has 40000 by 30000 pixels");
  }

  @Test
  void theProgramPrintsTheDigestOrOneLineOfComplaint() throws Exception {
    BufferedImage image = picture(9, 4);
    String output =
        Backends.jvm(folder, "cpu").run(ImageFilter.class, write(image).toString()).success();
    assertTrue(output.contains("Digest  " + Digest.of(inJava(image))), output);
    Transcript refusal = Backends.jvm(folder, "cpu").run(ImageFilter.class);
    assertEquals("Give one argument: the name of a PNG file.", refusal.output().strip());
    assertEquals(1, refusal.status());
  }

  private void check(Device device, BufferedImage image) throws IOException {
    float[] expected = inJava(image);
    int[] expectedCounts = new int[ImageFilter.BINS];
    for (float value : expected) {
      expectedCounts[Math.clamp((int) (4 * value + 12), 0, 23)]++;
    }
    float[] blurred = new float[expected.length];
    int[] counts = new int[ImageFilter.BINS];
    ImageFilter.run(device, Png.read(write(image)), blurred, counts);
    assertArrayEquals(expected, blurred);
    assertArrayEquals(expectedCounts, counts);
  }

  private static void assertRefused(Path file, String fault) {
    String message =
        assertThrows(IllegalArgumentException.class, () -> Png.read(file)).getMessage();
    assertTrue(message.startsWith("'" + file + "' " + fault), message);
  }

  private List<Integer> onePixel(int type, int... samples) throws IOException {
    BufferedImage image = new BufferedImage(1, 1, type);
    image.getRaster().setPixel(0, 0, samples);
    byte[] bytes = Png.read(write(image)).segment().toArray(JAVA_BYTE);
    return List.of(bytes[0] & 0xff, bytes[1] & 0xff, bytes[2] & 0xff);
  }

  private Path write(BufferedImage image) throws IOException {
    Path file = Files.createTempFile(folder, "a picture", ".png");
    assertTrue(ImageIO.write(image, "png", file.toFile()));
    return file;
  }

  /** Red is noise, green is dark but for one pixel far beyond the last bin, and blue is flat. */
  private static BufferedImage picture(int width, int height) {
    BufferedImage image = new BufferedImage(width, height, BufferedImage.TYPE_INT_RGB);
    Random random = new Random(3);
    for (int k = 0; k < width * height; k++) {
      int[] pixel = {random.nextInt(256), k == 2 ? 255 : random.nextInt(9), 200};
      image.getRaster().setPixel(k % width, k / width, pixel);
    }
    return image;
  }

  private static float[] inJava(BufferedImage image) {
    int width = image.getWidth();
    int height = image.getHeight();
    float[] blurred = new float[3 * width * height];
    for (int colour = 0; colour < 3; colour++) {
      float[] plane =
          normalised(image.getRaster().getSamples(0, 0, width, height, colour, (int[]) null));
      for (int k = 0; k < plane.length; k++) {
        float total = 0;
        for (int dy = -1; dy <= 1; dy++) {
          float row = 0;
          for (int dx = -1; dx <= 1; dx++) {
            int y = Math.clamp(k / width + (long) dy, 0, height - 1);
            int x = Math.clamp(k % width + (long) dx, 0, width - 1);
            float term = (2 - dx * dx) * plane[y * width + x];
            row = dx < 0 ? term : row + term;
          }
          total = dy < 0 ? row : total + (2 - dy * dy) * row;
        }
        blurred[colour * plane.length + k] = total / 16;
      }
    }
    return blurred;
  }

  private static float[] normalised(int[] samples) {
    float mean = (float) Arrays.stream(samples).average().orElseThrow();
    BigDecimal squares = BigDecimal.ZERO;
    for (int sample : samples) {
      squares = squares.add(new BigDecimal((sample - mean) * (sample - mean)));
    }
    double deviation = Math.sqrt(squares.doubleValue() / samples.length);
    float[] plane = new float[samples.length];
    for (int k = 0; deviation > 0 && k < plane.length; k++) {
      plane[k] = (samples[k] - mean) * (float) (1 / deviation);
    }
    return plane;
  }
}
