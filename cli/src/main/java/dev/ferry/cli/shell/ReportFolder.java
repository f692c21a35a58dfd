package dev.ferry.cli.shell;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A folder for reports. */
public record ReportFolder(Path path) {
  /** Replaces one file whole, even if this JVM is killed, and makes the folder if it is missing. */
  public void write(String name, String text) throws IOException {
    write(name, text.getBytes(UTF_8));
  }

  /** Does the same with bytes. */
  public void write(String name, byte[] bytes) throws IOException {
    try {
      Files.createDirectories(path);
      Path draft = path.resolve(name + "." + ProcessHandle.current().pid());
      try {
        Files.move(Files.write(draft, bytes), path.resolve(name), ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(draft);
      }
    } catch (IOException e) {
      throw new IOException("Cannot write a report to '" + path + "': " + Text.describe(e), e);
    }
  }
}
