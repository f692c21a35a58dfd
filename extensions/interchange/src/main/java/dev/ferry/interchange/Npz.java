package dev.ferry.interchange;

import static dev.ferry.interchange.BadFileException.quote;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Utf8;
import dev.ferry.DeviceArray;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * NumPy's archive of named arrays, as {@code numpy.savez} and {@code savez_compressed} write it.
 * The {@linkplain dev.ferry.interchange package's rules} apply.
 */
public final class Npz {
  private static final Archive.Format FORMAT = NpzArchive::open;
  private static final int BUFFER_BYTES = 256 << 10;

  /** A name shares 64 KiB with the rest of its entry's header. */
  private static final int MAX_NAME_BYTES = 65_000;

  /** A fixed time, so that the same arrays give the same file. */
  private static final LocalDateTime TIME = LocalDateTime.of(2000, 1, 1, 0, 0);

  private Npz() {}

  /**
   * Returns the names of the file's arrays, in its order, without reading their elements. It does
   * not wait for any device.
   */
  public static List<String> names(Path file) throws IOException {
    return FORMAT.names(file);
  }

  /**
   * Returns a new array on the stream's device for each of the file's, by name and in the file's
   * order. The caller closes each. It returns when it has read the file, and may wait for earlier
   * work on the stream.
   *
   * @throws IOException if the file cannot be read or is damaged, or Ferry lacks one of its types
   */
  public static Map<String, DeviceArray<?>> read(Stream stream, Path file) throws IOException {
    return FORMAT.read(stream, file, all -> all);
  }

  /**
   * Does what {@link #read(Stream, Path)} does for {@code names} alone, in their order. The other
   * arrays may be of any type. It returns when it has read the file, and may wait for earlier work
   * on the stream.
   *
   * @throws IllegalArgumentException if the file lacks one of the names
   */
  public static Map<String, DeviceArray<?>> read(Stream stream, Path file, Collection<String> names)
      throws IOException {
    return FORMAT.read(stream, file, _ -> names);
  }

  /**
   * Copies to each of {@code targets}, which are any views, the file's array of that name. It
   * returns when it has read the file, and may wait for earlier work on the stream or on the
   * targets.
   *
   * @throws IllegalArgumentException before anything is copied, if the file lacks a name, or a
   *     target has another type or other extents or is {@code READ_ONLY}
   */
  public static void readInto(Stream stream, Path file, Map<String, ? extends NdArray<?>> targets)
      throws IOException {
    FORMAT.readInto(stream, file, targets);
  }

  /**
   * Saves {@code arrays}, which are any views, uncompressed and in the map's order. It waits for
   * the work that writes the elements, and returns when the file is complete.
   *
   * @throws IllegalArgumentException if an array is {@code WRITE_ONLY} or {@code BFLOAT16}, or a
   *     name has a NUL character, at which Python would cut it, or more than 65,000 bytes
   */
  public static void write(Stream stream, Map<String, ? extends NdArray<?>> arrays, Path file)
      throws IOException {
    write(stream, arrays, file, ZipEntry.STORED);
  }

  /**
   * Does what {@link #write(Stream, Map, Path)} does, and compresses each array. It waits for the
   * work that writes the elements, and returns when the file is complete.
   */
  public static void writeCompressed(
      Stream stream, Map<String, ? extends NdArray<?>> arrays, Path file) throws IOException {
    write(stream, arrays, file, ZipEntry.DEFLATED);
  }

  private static void write(
      Stream stream, Map<String, ? extends NdArray<?>> arrays, Path file, int method)
      throws IOException {
    requireNonNull(stream, "stream");
    arrays.forEach(Npz::check);
    OutputFile.replace(
        file,
        channel -> {
          try (ZipOutputStream zip = new ZipOutputStream(leftOpen(channel))) {
            for (Map.Entry<String, ? extends NdArray<?>> named : arrays.entrySet()) {
              ZipEntry entry = new ZipEntry(named.getKey() + NpzArchive.SUFFIX);
              entry.setMethod(method);
              entry.setTimeLocal(TIME);
              add(stream, named.getValue(), entry, zip);
            }
          }
        });
  }

  private static void check(String name, NdArray<?> array) {
    Archive.checkText(name);
    if (name.contains("\0")) {
      throw new IllegalArgumentException("The name " + quote(name) + " has a NUL character");
    }
    if (Utf8.encodedLength(name) > MAX_NAME_BYTES) {
      throw new IllegalArgumentException(
          "The name %s has more than %s bytes".formatted(quote(name), MAX_NAME_BYTES));
    }
    NpyHeader.encodingOf(requireNonNull(array, name));
  }

  private static void add(Stream stream, NdArray<?> array, ZipEntry entry, ZipOutputStream zip)
      throws IOException {
    Encoding encoding = NpyHeader.encodingOf(array);
    if (entry.getMethod() == ZipEntry.STORED) {
      // The checksum comes before the data, so this takes a pass of its own.
      CRC32 checksum = new CRC32();
      Npy.write(stream, encoding, array, checksum::update);
      entry.setCrc(checksum.getValue());
      entry.setSize(NpyHeader.format(encoding).remaining() + encoding.byteSize());
    }
    zip.putNextEntry(entry);
    WritableByteChannel data = Channels.newChannel(zip);
    Npy.write(stream, encoding, array, bytes -> OutputFile.writeFully(data, bytes));
    zip.closeEntry();
  }

  private static OutputStream leftOpen(WritableByteChannel channel) {
    return new BufferedOutputStream(Channels.newOutputStream(channel), BUFFER_BYTES) {
      @Override
      public void close() throws IOException {
        flush();
      }
    };
  }
}
