package dev.ferry.interchange;

import static dev.ferry.interchange.BadFileException.quote;
import static java.util.Objects.requireNonNull;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/** An open zip archive of {@code .npy} files. */
final class NpzArchive implements Archive {
  static final String SUFFIX = ".npy";

  private final ZipFile zip;
  private final Map<String, ZipEntry> entries = new LinkedHashMap<>();

  private NpzArchive(ZipFile zip) {
    this.zip = zip;
  }

  /**
   * A {@link ZipFile} does not tell its size, so that comes from the path. If a writer replaces the
   * file meanwhile, the size is another file's, and a complaint means nothing.
   */
  static NpzArchive open(Path file) throws IOException {
    while (true) {
      Version before = Version.of(file);
      NpzArchive archive = new NpzArchive(openZip(file));
      try {
        archive.list(before.byteSize());
        return archive;
      } catch (Throwable e) {
        archive.close();
        if (!(e instanceof BadFileException) || before.equals(Version.of(file))) {
          throw e;
        }
      }
    }
  }

  private record Version(@Nullable Object key, FileTime time, long byteSize) {
    static Version of(Path file) throws IOException {
      BasicFileAttributes now = Files.readAttributes(file, BasicFileAttributes.class);
      return new Version(now.fileKey(), now.lastModifiedTime(), now.size());
    }
  }

  private static ZipFile openZip(Path file) throws IOException {
    try {
      return new ZipFile(file.toFile());
    } catch (ZipException | EOFException e) {
      try (InputStream in = Files.newInputStream(file)) {
        throw new BadFileException(
            NpyHeader.isMagic(in.readNBytes(NpyHeader.MAGIC.length()))
                ? "it is a .npy file, not a zip archive. Use Npy.read."
                : "it is not a zip archive, or is truncated or damaged (%s)"
                    .formatted(BadFileException.reason(e)));
      }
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
