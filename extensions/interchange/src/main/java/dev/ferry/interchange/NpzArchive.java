package dev.ferry.interchange;

import static dev.ferry.interchange.BadFileException.quote;
import static java.util.Objects.requireNonNull;

import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/** An open zip archive of {@code .npy} files. */
final class NpzArchive implements Archive {
  static final String SUFFIX = ".npy";

  private final ZipFile zip;
  private final Map<String, ZipEntry> entries = new LinkedHashMap<>();

  NpzArchive(Path file) throws IOException {
    try {
      zip = new ZipFile(file.toFile());
    } catch (ZipException | EOFException e) {
      throw new BadFileException(
          "it is not a zip archive, or is truncated or damaged ("
              + BadFileException.reason(e)
              + ")");
    }
    try {
      list(Files.size(file));
    } catch (Throwable e) {
      zip.close();
      throw e;
    }
  }

  private void list(long fileBytes) throws BadFileException {
    // Entries that shared their bytes could make a small file unpack to any size.
    long room = fileBytes;
    for (ZipEntry entry : Collections.list(zip.entries())) {
      if (entry.getCompressedSize() < 0 || entry.getCompressedSize() > room) {
        throw new BadFileException(
            "its entries claim more than the %s bytes that it has".formatted(fileBytes));
      }
      room -= entry.getCompressedSize();
      String name = entry.getName();
      String key = name.endsWith(SUFFIX) ? name.substring(0, name.lastIndexOf(SUFFIX)) : name;
      if (!entry.isDirectory() && entries.put(key, entry) != null) {
        throw new BadFileException("it has two arrays called " + quote(key));
      }
    }
  }

  @Override
  public Set<String> names() {
    return entries.keySet();
  }

  @Override
  public StoredArray array(String name) throws IOException {
    return ZippedArray.open(zip, requireNonNull(entries.get(name)));
  }

  @Override
  public void close() throws IOException {
    zip.close();
  }
}
