package dev.ferry.cli.shell;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A folder for reports. */
public record ReportFolder(Path path) {
  /** Writes one file, and makes the folder if it is missing. */
  public void write(String name, String text) throws IOException {
    try {
      Files.createDirectories(path);
      Files.writeString(path.resolve(name), text);
    } catch (IOException e) {
      throw new IOException("Cannot write a report to '" + path + "': " + Text.describe(e), e);
    }
  }
}
