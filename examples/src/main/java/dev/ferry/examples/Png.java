package dev.ferry.examples;

import static dev.ferry.DataType.UINT8;

import dev.ferry.HostArray;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.IndexColorModel;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.imageio.ImageIO;
import javax.imageio.ImageReader;
import javax.imageio.stream.ImageInputStream;
import javax.imageio.stream.MemoryCacheImageInputStream;

/** Reads a PNG file of any colour type. It drops alpha, and keeps the top 8 bits of a sample. */
final class Png {
  private static final long MAX_PIXELS = 1 << 26;

  private Png() {}

  /**
   * Returns the red, green and blue bytes, indexed (row, column, colour).
   *
   * @throws IllegalArgumentException if the file cannot be read, is no sound PNG, or is too large
   */
  static HostArray<Byte> read(Path file) {
    if (!Files.exists(file) || Files.isDirectory(file)) {
      throw new IllegalArgumentException(
          "'" + file + (Files.exists(file) ? "' is a folder, not a file." : "' does not exist."));
    }
    ImageReader reader = ImageIO.getImageReadersByFormatName("png").next();
    try (InputStream bytes = Files.newInputStream(file);
        ImageInputStream input = new MemoryCacheImageInputStream(bytes)) {
      if (!reader.getOriginatingProvider().canDecodeInput(input)) {
        throw new IllegalArgumentException("'" + file + "' is not a PNG file.");
      }
      reader.setInput(input, true, true);
      if ((long) reader.getWidth(0) * reader.getHeight(0) > MAX_PIXELS) {
        throw new IllegalArgumentException(
            "'%s' has %s by %s pixels, but may have at most %s in all."
                .formatted(file, reader.getWidth(0), reader.getHeight(0), MAX_PIXELS));
      }
      return pixelsOf(reader.read(0));
    } catch (IOException e) {
      throw new IllegalArgumentException("'" + file + "' is damaged or unreadable: " + e, e);
    } finally {
      reader.dispose();
    }
  }

  private static HostArray<Byte> pixelsOf(BufferedImage image) {
    int width = image.getWidth();
    byte[] bytes = new byte[image.getHeight() * width * 3];
    for (int k = 0; k < bytes.length; k++) {
      bytes[k] = (byte) sample(image, k / 3 % width, k / 3 / width, k % 3);
    }
    return HostArray.of(bytes).reinterpret(UINT8).reshape(image.getHeight(), width, 3);
  }

  /** Only a palette goes through {@code getRGB}, which would brighten a grey picture. */
  private static int sample(BufferedImage image, int x, int y, int colour) {
    ColorModel model = image.getColorModel();
    if (model instanceof IndexColorModel) {
      return image.getRGB(x, y) >> (16 - 8 * colour);
    }
    int band = model.getNumColorComponents() == 1 ? 0 : colour;
    return image.getRaster().getSample(x, y, band) >> (model.getComponentSize(band) - 8);
  }
}
