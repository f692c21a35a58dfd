package dev.ferry.examples;

import static dev.ferry.DataType.FLOAT32;
import static dev.ferry.DataType.INT32;

import dev.ferry.BackendUnavailableException;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.Stream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;

/**
 * Turns a PNG into three planes of floats, each with mean 0 and standard deviation 1, as a neural
 * network wants them. Then it blurs them, and counts their values.
 */
public final class ImageFilter {
  /** The bins are a quarter wide and centred on 0. The first and last take all that is beyond. */
  static final int BINS = 24;

  private static final int BAR = 50;

  private ImageFilter() {}

  /** Prints the histogram and the digest for the file that the argument names. */
  public static void main(String[] args) {
    try {
      if (args.length != 1) {
        throw new IllegalArgumentException("Give one argument: the name of a PNG file.");
      }
      report(Png.read(Path.of(args[0])));
    } catch (BackendUnavailableException
        | IllegalArgumentException
        | UnsupportedOperationException e) {
      System.err.println(e.getMessage());
      System.exit(1);
    }
  }

  private static void report(HostArray<Byte> picture) {
    float[] blurred = new float[(int) picture.length()];
    int[] counts = new int[BINS];
    try (Device device = Ferry.open()) {
      run(device, picture, blurred, counts);
      System.out.println("Device  " + device.info());
    }
    long most = Arrays.stream(counts).max().orElseThrow();
    for (int bin = 0; bin < BINS; bin++) {
      String bar = "#".repeat((int) ((long) counts[bin] * BAR / most));
      System.out.printf(Locale.ROOT, "%6.2f %10d %s%n", (bin - BINS / 2.0) / 4, counts[bin], bar);
    }
    System.out.println("Digest  " + Digest.of(blurred));
  }

  /** Fills {@code blurred} with the planes, one after another, and {@code counts} with the bins. */
  static void run(Device device, HostArray<Byte> picture, float[] blurred, int[] counts) {
    Stream stream = device.computeStream();
    long height = picture.extent(0);
    long width = picture.extent(1);
    try (DeviceArray<Byte> pixels = device.copyOf(picture);
        DeviceArray<Float> planes = device.allocate(FLOAT32, 3, height, width);
        DeviceArray<Float> smooth = device.allocate(FLOAT32, 3, height, width);
        DeviceArray<Integer> bins = device.allocate(INT32, BINS)) {
      stream.convert(pixels.permute(2, 0, 1), planes);
      for (int colour = 0; colour < 3; colour++) {
        normalise(stream, planes.select(0, colour).reshape(height * width));
      }
      stream.forEach(3, height, width, (c, y, x) -> smooth.set(c, y, x, blur(planes, c, y, x)));
      DeviceArray<Float> values = smooth.reshape(smooth.length());
      stream.forEach(values.length(), i -> bins.atomicAdd(binOf(values.get(i)), 1));
      stream.copy(values, HostArray.of(blurred));
      stream.copy(bins, HostArray.of(counts));
    }
  }

  /** A plane of one shade becomes all zeros. */
  private static void normalise(Stream stream, DeviceArray<Float> plane) {
    long n = plane.length();
    float mean = (float) (stream.sum(n, i -> plane.get(i)).doubleValue() / n);
    double variance = stream.sum(n, i -> square(plane.get(i) - mean)).doubleValue() / n;
    float scale = variance == 0 ? 0 : (float) (1 / Math.sqrt(variance));
    stream.forEach(n, i -> plane.set(i, (plane.get(i) - mean) * scale));
  }

  private static float square(float value) {
    return value * value;
  }

  /** Weighs the neighbours 1, 2, 1 along each axis. The edges repeat outwards. */
  private static float blur(DeviceArray<Float> planes, long c, long y, long x) {
    float above = blurRow(planes, c, Math.max(y - 1, 0), x);
    float below = blurRow(planes, c, Math.min(y + 1, planes.extent(1) - 1), x);
    return (above + 2 * blurRow(planes, c, y, x) + below) * 0.0625f;
  }

  private static float blurRow(DeviceArray<Float> planes, long c, long y, long x) {
    float left = planes.get(c, y, Math.max(x - 1, 0));
    float right = planes.get(c, y, Math.min(x + 1, planes.extent(2) - 1));
    return left + 2 * planes.get(c, y, x) + right;
  }

  private static int binOf(float value) {
    return Math.clamp((int) (4 * value + BINS / 2f), 0, BINS - 1);
  }
}
