package dev.ferry.interchange;

import static java.util.Objects.requireNonNull;

import dev.ferry.DataType;
import dev.ferry.DeviceArray;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/**
 * NumPy's file of one array, as {@code numpy.save} writes it and {@code numpy.load} reads it. The
 * {@linkplain dev.ferry.interchange package's rules} apply.
 */
public final class Npy {
  private interface Use<R> {
    R of(StoredArray array) throws IOException;
  }

  private Npy() {}

  /**
   * Returns a new array on the stream's device, with the file's type, extents, layout and name. The
   * caller closes it. It returns when it has read the file, and may wait for earlier work on the
   * stream.
   *
   * @throws IOException if the file cannot be read, is damaged, or does not hold numbers
   */
  public static DeviceArray<?> read(Stream stream, Path file) throws IOException {
    requireNonNull(stream, "stream");
    return open(file, array -> array.load(stream, String.valueOf(file.getFileName())));
  }

  /**
   * Does what {@link #read(Stream, Path)} does, for a file whose type is known. It returns when it
   * has read the file, and may wait for earlier work on the stream.
   *
   * @throws IllegalArgumentException if the file holds another type
   */
  @SuppressWarnings("unchecked") // The type has been compared.
  public static <T> DeviceArray<T> read(Stream stream, Path file, DataType<T> type)
      throws IOException {
    requireNonNull(stream, "stream");
    requireNonNull(type, "type");
    return open(
        file,
        array -> {
          if (array.encoding().type() != type) {
            throw new IllegalArgumentException(
                "%s holds %s, not %s. Read it as it is, and then use Stream.convert."
                    .formatted(file, array.encoding(), type));
          }
          return (DeviceArray<T>) array.load(stream, String.valueOf(file.getFileName()));
        });
  }

  /**
   * Copies each element of the file to the same index of {@code target}, which is any view. It
   * returns when it has read the file, and may wait for earlier work on the stream or on the
   * target.
   *
   * @throws IllegalArgumentException if the types or extents differ, or {@code target} is {@code
   *     READ_ONLY}
   */
  public static void readInto(Stream stream, Path file, NdArray<?> target) throws IOException {
    requireNonNull(stream, "stream");
    open(
        file,
        array -> {
          array.checkTarget(target, file.toString());
          array.copyTo(stream, target);
          return target;
        });
  }

  /**
   * Saves {@code array}, which is any view, under exactly the name {@code file}. A column-major
   * array is saved in Fortran order. It waits for the work that writes the elements, and returns
   * when the file is complete.
   *
   * @throws IllegalArgumentException if {@code array} is {@code WRITE_ONLY}, or is {@code
   *     BFLOAT16}, which NumPy does not have
   */
  public static void write(Stream stream, NdArray<?> array, Path file) throws IOException {
    requireNonNull(stream, "stream");
    Encoding encoding = NpyHeader.encodingOf(array);
    OutputFile.replace(
        file,
        channel -> write(stream, encoding, array, bytes -> OutputFile.writeFully(channel, bytes)));
  }

  static void write(Stream stream, Encoding encoding, NdArray<?> array, Pump.Bytes target)
      throws IOException {
    target.move(NpyHeader.format(encoding));
    Pump.write(stream, encoding, array, target);
  }

  private static <R> R open(Path file, Use<R> use) throws IOException {
    return InputFile.read(
        file,
        () -> {
          try (FileChannel channel = FileChannel.open(file)) {
            return use.of(firstArray(channel));
          }
        });
  }

  /** Several calls of {@code numpy.save} may share a file, so another header may follow. */
  private static StoredArray firstArray(FileChannel channel) throws IOException {
    InputStream in = Channels.newInputStream(channel);
    NpyHeader header = NpyHeader.read(in);
    long needed = header.encoding().byteSize();
    long rest = channel.size() - header.byteSize();
    if (rest < needed) {
      throw header.encoding().wrongSize(rest);
    }
    if (rest > needed) {
      channel.position(header.byteSize() + needed);
      if (!NpyHeader.isMagic(in.readNBytes(NpyHeader.MAGIC.length()))) {
        throw header.encoding().wrongSize(rest);
      }
    }
    return new RawArray(header.encoding(), channel, header.byteSize());
  }
}
