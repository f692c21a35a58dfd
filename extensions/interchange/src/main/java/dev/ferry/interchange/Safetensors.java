package dev.ferry.interchange;

import static java.util.Objects.requireNonNull;

import dev.ferry.DeviceArray;
import dev.ferry.Layout;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/**
 * The safetensors file of named, row-major arrays. The {@linkplain dev.ferry.interchange package's
 * rules} apply.
 */
public final class Safetensors {
  private static final Archive.Format FORMAT = SafetensorsArchive::new;

  private Safetensors() {}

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
   * Returns the text that the file keeps beside its arrays, which may be none. It does not wait for
   * any device.
   */
  public static Map<String, String> metadata(Path file) throws IOException {
    return InputFile.read(
        file,
        () -> {
          try (SafetensorsArchive archive = new SafetensorsArchive(file)) {
            return archive.metadata();
          }
        });
  }

  /**
   * Does what {@link #write(Stream, Map, Map, Path)} does, with no metadata. It waits for the work
   * that writes the elements, and returns when the file is complete.
   */
  public static void write(Stream stream, Map<String, ? extends NdArray<?>> arrays, Path file)
      throws IOException {
    write(stream, arrays, Map.of(), file);
  }

  /**
   * Saves {@code arrays}, which are any views, and {@code metadata}. It waits for the work that
   * writes the elements, and returns when the file is complete.
   *
   * @throws IllegalArgumentException if an array is {@code WRITE_ONLY}; is {@code COMPLEX128},
   *     which the format does not have; or is called {@code __metadata__}
   */
  public static void write(
      Stream stream,
      Map<String, ? extends NdArray<?>> arrays,
      Map<String, String> metadata,
      Path file)
      throws IOException {
    requireNonNull(stream, "stream");
    SafetensorsHeader header = SafetensorsHeader.of(arrays, metadata);
    ByteBuffer start = header.format();
    OutputFile.replace(
        file,
        channel -> {
          Pump.Bytes target = bytes -> OutputFile.writeFully(channel, bytes);
          target.move(start);
          for (SafetensorsHeader.Tensor tensor : header.inStorageOrder()) {
            NdArray<?> array = requireNonNull(arrays.get(tensor.name()));
            Pump.write(stream, Encoding.of(array, Layout.ROW_MAJOR), array, target);
          }
        });
  }
}
