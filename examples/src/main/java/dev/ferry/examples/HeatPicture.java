package dev.ferry.examples;

import java.awt.image.BufferedImage;
import java.awt.image.IndexColorModel;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.imageio.ImageIO;
import javax.imageio.stream.MemoryCacheImageOutputStream;

/** Draws temperatures as bands of colour, from night blue to pale yellow. */
final class HeatPicture {
  private static final int BANDS = 24;
  private static final int[] STOPS = {
    0x0b1030, 0x35176b, 0x7d2181, 0xc73a6b, 0xf2713f, 0xfdb940, 0xfff6c8
  };

  private HeatPicture() {}

  static void write(Plate plate, float[] temperatures, Path file) throws IOException {
    BufferedImage image =
        new BufferedImage(
            plate.width(), plate.height(), BufferedImage.TYPE_BYTE_INDEXED, palette());
    for (int k = 0; k < temperatures.length; k++) {
      float warmth = (temperatures[k] - Plate.COLD) / (Plate.HOT - Plate.COLD);
      // The root spreads the cool bands out; the gap below the top band outlines the ship.
      int band = warmth >= 1 ? BANDS - 1 : (int) (Math.sqrt(Math.max(warmth, 0)) * (BANDS - 4));
      image.getRaster().setSample(k % plate.width(), k / plate.width(), 0, band);
    }
    try (OutputStream bytes = Files.newOutputStream(file);
        MemoryCacheImageOutputStream output = new MemoryCacheImageOutputStream(bytes)) {
      ImageIO.write(image, "png", output);
    }
  }

  private static IndexColorModel palette() {
    byte[] channels = new byte[3 * BANDS];
    for (int band = 0; band < BANDS; band++) {
      double position = band * (STOPS.length - 1.0) / (BANDS - 1);
      int stop = Math.min((int) position, STOPS.length - 2);
      for (int channel = 0; channel < 3; channel++) {
        int low = (STOPS[stop] >> (16 - 8 * channel)) & 0xff;
        int high = (STOPS[stop + 1] >> (16 - 8 * channel)) & 0xff;
        channels[3 * band + channel] = (byte) Math.round(low + (high - low) * (position - stop));
      }
    }
    return new IndexColorModel(8, BANDS, channels, 0, false);
  }
}
