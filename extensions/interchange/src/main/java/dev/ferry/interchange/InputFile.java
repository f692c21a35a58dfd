package dev.ferry.interchange;

import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.zip.ZipException;

/** Reads a file so that every complaint about its contents names it. */
final class InputFile {
  /** The work on the file. */
  interface Reading<R> {
    R run() throws IOException;
  }

  private InputFile() {}

  static <R> R read(Path file, Reading<R> reading) throws IOException {
    try {
      // A pipe has no size to hold a header to, and opening one may wait for ever.
      if (!Files.readAttributes(file, BasicFileAttributes.class).isRegularFile()) {
        throw new BadFileException("it is not a regular file");
      }
      return reading.run();
    } catch (BadFileException | ZipException | EOFException e) {
      throw new IOException("Cannot read " + file + ": " + BadFileException.reason(e), e);
    }
  }
}
