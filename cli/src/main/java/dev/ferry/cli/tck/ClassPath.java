package dev.ferry.cli.tck;

import com.google.common.base.Splitter;
import dev.ferry.cli.shell.FileName;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/** Reads {@code --classpath}, and refuses the entries that Java would skip without a word. */
final class ClassPath {
  private static final Splitter ENTRIES =
      Splitter.on(File.pathSeparatorChar).omitEmptyStrings().trimResults();

  private ClassPath() {}

  static List<Path> parse(List<String> values) throws IOException {
    List<Path> entries = new ArrayList<>();
    for (String text : ENTRIES.split(String.join(File.pathSeparator, values))) {
      Path entry = new FileName().convert(text).toAbsolutePath();
      check(entry.endsWith("*") ? entry.resolveSibling("") : entry);
      entries.add(entry);
    }
    return entries;
  }

  private static void check(Path entry) throws IOException {
    if (!Files.exists(entry)) {
      throw new NoSuchFileException(entry.toString());
    }
    if (!Files.isDirectory(entry)) {
      try {
        new ZipFile(entry.toFile()).close();
      } catch (ZipException e) {
        throw new IOException("'" + entry + "' is neither a jar nor a folder.", e);
      }
    }
  }
}
