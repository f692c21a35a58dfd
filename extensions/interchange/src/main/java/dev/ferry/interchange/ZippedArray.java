package dev.ferry.interchange;

import dev.ferry.NdArray;
import dev.ferry.Stream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** A {@code .npy} file that is an entry of a zip archive. */
record ZippedArray(Encoding encoding, ZipFile zip, ZipEntry entry) implements StoredArray {
  /** Deflate spends at least two bits on 258 bytes. */
  private static final int BEST_RATIO = 1032;

  /** An entry that claims more than both of these is inflated once before it gets any memory. */
  private static final int TRUSTED_RATIO = 4;

  private static final long TRUSTED_BYTES = 16 << 20;
  private static final int STEP_BYTES = 64 << 10;

  static ZippedArray open(ZipFile zip, ZipEntry entry) throws IOException {
    long packed = entry.getCompressedSize();
    if (entry.getMethod() == ZipEntry.STORED
        ? entry.getSize() != packed
        : entry.getSize() / BEST_RATIO > packed) {
      throw new BadFileException(
          "the archive says that %s bytes unpack to %s, which cannot be"
              .formatted(packed, entry.getSize()));
    }
    try (InputStream in = zip.getInputStream(entry)) {
      NpyHeader header = NpyHeader.read(in);
      long rest = entry.getSize() - header.byteSize();
      if (rest != header.encoding().byteSize()) {
        throw header.encoding().wrongSize(rest);
      }
      return new ZippedArray(header.encoding(), zip, entry);
    }
  }

  @Override
  public void prove() throws IOException {
    if (entry.getSize() > Math.max(TRUSTED_BYTES, TRUSTED_RATIO * entry.getCompressedSize())) {
      try (Unpacker unpacker = new Unpacker()) {
        unpacker.skip(entry.getSize());
        unpacker.checkEnd();
      }
    }
  }

  @Override
  public void copyTo(Stream stream, NdArray<?> target) throws IOException {
    try (Unpacker unpacker = new Unpacker()) {
      unpacker.skip(entry.getSize() - encoding.byteSize());
      Pump.read(stream, encoding, unpacker::fill, target);
      unpacker.checkEnd();
    }
  }

  /** One pass over the entry. {@link ZipFile} holds it neither to its size nor to its checksum. */
  private final class Unpacker implements AutoCloseable {
    private final CheckedInputStream in;
    private final byte[] step = new byte[(int) Math.min(STEP_BYTES, entry.getSize())];

    Unpacker() throws IOException {
      in = new CheckedInputStream(zip.getInputStream(entry), new CRC32());
    }

    void skip(long byteSize) throws IOException {
      for (long left = byteSize; left > 0; ) {
        left -= next(left);
      }
    }

    void fill(ByteBuffer buffer) throws IOException {
      while (buffer.hasRemaining()) {
        buffer.put(step, 0, next(buffer.remaining()));
      }
    }

    private int next(long most) throws IOException {
      int count = in.read(step, 0, (int) Math.min(most, step.length));
      if (count < 0) {
        throw new BadFileException(
            "the data ends before the %s bytes that its header says"
                .formatted(encoding.byteSize()));
      }
      return count;
    }

    void checkEnd() throws IOException {
      if (in.read() >= 0) {
        throw new BadFileException(
            "the data inflates beyond the %s bytes that its header says"
                .formatted(encoding.byteSize()));
      }
      if (in.getChecksum().getValue() != entry.getCrc()) {
        throw new BadFileException("the data does not match its checksum, so the file is damaged");
      }
    }

    @Override
    public void close() throws IOException {
      in.close();
    }
  }
}
