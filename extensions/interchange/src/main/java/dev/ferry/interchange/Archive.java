package dev.ferry.interchange;

import static dev.ferry.interchange.BadFileException.quote;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.ferry.DeviceArray;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.zip.ZipException;

/**
 * An open file of named arrays. Every header that is asked for is checked before any data moves.
 */
interface Archive extends Closeable {
  /** Returns the names in the file's order. */
  Set<String> names();

  /** Checks and returns the array that has one of the {@link #names}. */
  StoredArray array(String name) throws IOException;

  /** One kind of archive, and the reads that all kinds have. */
  interface Format {
    Archive open(Path file) throws IOException;

    default List<String> names(Path file) throws IOException {
      return InputFile.read(
          file,
          () -> {
            try (Archive archive = open(file)) {
              return List.copyOf(archive.names());
            }
          });
    }

    default Map<String, DeviceArray<?>> read(
        Stream stream, Path file, Function<Set<String>, Collection<String>> choice)
        throws IOException {
      requireNonNull(stream, "stream");
      Map<String, DeviceArray<?>> arrays = new LinkedHashMap<>();
      try {
        return InputFile.read(
            file,
            () -> {
              try (Archive archive = open(file)) {
                for (var entry : find(archive, file, choice.apply(archive.names())).entrySet()) {
                  String name = entry.getKey();
                  arrays.put(name, inArray(name, () -> entry.getValue().load(stream, name)));
                }
                return Collections.unmodifiableMap(arrays);
              }
            });
      } catch (Throwable e) {
        arrays.values().forEach(DeviceArray::close);
        throw e;
      }
    }

    default void readInto(Stream stream, Path file, Map<String, ? extends NdArray<?>> targets)
        throws IOException {
      requireNonNull(stream, "stream");
      InputFile.read(
          file,
          () -> {
            try (Archive archive = open(file)) {
              Map<String, StoredArray> found = find(archive, file, targets.keySet());
              Function<String, NdArray<?>> target = name -> requireNonNull(targets.get(name), name);
              found.forEach(
                  (name, array) ->
                      array.checkTarget(target.apply(name), quote(name) + " in " + file));
              for (var entry : found.entrySet()) {
                inArray(
                    entry.getKey(),
                    () -> {
                      entry.getValue().copyTo(stream, target.apply(entry.getKey()));
                      return entry;
                    });
              }
              return targets;
            }
          });
    }
  }

  /** Throws unless {@code text} survives being written as UTF-8. */
  static void checkText(String text) {
    if (!UTF_8.newEncoder().canEncode(requireNonNull(text, "A name or a value is null"))) {
      throw new IllegalArgumentException(quote(text) + " has half of a surrogate pair");
    }
  }

  private static Map<String, StoredArray> find(Archive archive, Path file, Collection<String> names)
      throws IOException {
    Map<String, StoredArray> found = new LinkedHashMap<>();
    for (String name : names) {
      if (!archive.names().contains(requireNonNull(name, "name"))) {
        List<String> some = archive.names().stream().limit(10).map(n -> quote(n)).toList();
        int more = archive.names().size() - some.size();
        throw new IllegalArgumentException(
            "%s has no array %s. It has %s%s"
                .formatted(file, quote(name), some, more == 0 ? "" : " and " + more + " more"));
      }
      found.put(name, inArray(name, () -> archive.array(name)));
    }
    return found;
  }

  private static <R> R inArray(String name, InputFile.Reading<R> reading) throws IOException {
    try {
      return reading.run();
    } catch (BadFileException | ZipException | EOFException e) {
      throw BadFileException.inArray(name, e);
    }
  }
}
