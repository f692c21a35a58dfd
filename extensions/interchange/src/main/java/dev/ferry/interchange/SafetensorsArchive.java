package dev.ferry.interchange;

import static dev.ferry.interchange.BadFileException.quote;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.util.Objects.requireNonNull;

import com.google.common.io.ByteStreams;
import dev.ferry.interchange.SafetensorsHeader.Tensor;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.zip.ZipEntry;

/**
 * An open safetensors file: the header's length, the header, and data that it wholly accounts for.
 */
final class SafetensorsArchive implements Archive {
  private final FileChannel channel;
  private final SafetensorsHeader header;
  private final long dataStart;

  SafetensorsArchive(Path file) throws IOException {
    channel = FileChannel.open(file);
    try {
      InputStream in = Channels.newInputStream(channel);
      long length = headerLength(in.readNBytes(Long.BYTES), channel.size());
      header = SafetensorsHeader.parse(ByteStreams.limit(in, length));
      dataStart = Long.BYTES + length;
      checkOffsets(header, channel.size() - dataStart);
    } catch (Throwable e) {
      channel.close();
      throw e;
    }
  }

  private static long headerLength(byte[] start, long fileBytes) throws BadFileException {
    if (start.length < Long.BYTES) {
      throw new BadFileException("it has only " + start.length + " bytes, so it is truncated");
    }
    long length = ByteBuffer.wrap(start).order(LITTLE_ENDIAN).getLong();
    if (length < 0 || length > Math.min(SafetensorsHeader.MAX_BYTES, fileBytes - Long.BYTES)) {
      if (NpyHeader.isMagic(start)) {
        throw new BadFileException("it is a .npy file, not safetensors. Use Npy.read.");
      }
      if ((int) length == ZipEntry.LOCSIG) {
        throw new BadFileException(
            "it is a zip archive, not safetensors. If numpy.savez wrote it, use Npz.read.");
      }
      throw new BadFileException(
          "it has %s bytes, and says that its header has %s. It is truncated, or is not safetensors."
              .formatted(fileBytes, Long.toUnsignedString(length)));
    }
    return length;
  }

  private static void checkOffsets(SafetensorsHeader header, long dataBytes)
      throws BadFileException {
    long end = 0;
    for (Tensor tensor : header.inStorageOrder()) {
      if (tensor.begin() != end || tensor.end() < end) {
        throw new BadFileException(
            "the arrays overlap or leave a gap: %s has bytes %s to %s, but should start at %s"
                .formatted(quote(tensor.name()), tensor.begin(), tensor.end(), end));
      }
      end = tensor.end();
    }
    if (end != dataBytes) {
      throw new BadFileException(
          "the header lists %s bytes of data, but there are %s. %s"
              .formatted(
                  end,
                  dataBytes,
                  end > dataBytes ? "The file is truncated." : "Something was appended."));
    }
  }

  Map<String, String> metadata() {
    return header.metadata();
  }

  @Override
  public Set<String> names() {
    return header.tensors().keySet();
  }

  @Override
  public StoredArray array(String name) throws BadFileException {
    Tensor tensor = requireNonNull(header.tensors().get(name));
    return new RawArray(tensor.encoding(), channel, dataStart + tensor.begin());
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
