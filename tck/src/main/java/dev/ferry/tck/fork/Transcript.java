package dev.ferry.tck.fork;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * How a process ended, and what it printed.
 *
 * @param status its exit code
 * @param output its stdout
 * @param errors its stderr, unless that was merged into the output
 */
public record Transcript(int status, String output, String errors) {
  /** For a test with no time limit of its own. One that has a limit interrupts the wait. */
  private static final Duration HUNG = Duration.ofMinutes(10);

  /** Runs a process to its end, with an empty stdin. */
  public static Transcript of(ProcessBuilder builder) throws IOException, InterruptedException {
    return of(builder, new byte[0]);
  }

  /** Runs a process to its end, with {@code input} on a pipe. No child of it outlasts a hang. */
  public static Transcript of(ProcessBuilder builder, byte[] input)
      throws IOException, InterruptedException {
    Path output = Files.createTempFile("ferry-output", ".txt");
    Path errors = Files.createTempFile("ferry-errors", ".txt");
    try {
      Process process =
          builder.redirectOutput(output.toFile()).redirectError(errors.toFile()).start();
      try {
        try (OutputStream stdin = process.getOutputStream()) {
          stdin.write(input);
        }
        if (!process.waitFor(HUNG)) {
          throw new AssertionError("The process hung after: " + read(output) + read(errors));
        }
        return new Transcript(process.exitValue(), read(output), read(errors));
      } finally {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly();
      }
    } finally {
      Files.delete(output);
      Files.delete(errors);
    }
  }

  /** Returns the stripped output of a process that must have ended well. */
  public String success() {
    if (status != 0) {
      throw new AssertionError("The process ended with " + status + ":\n" + output + errors);
    }
    return output.strip();
  }

  /** Returns the lines of {@link #success}. */
  public List<String> lines() {
    return success().lines().toList();
  }

  /** A driver may print bytes that are no UTF-8. */
  private static String read(Path file) throws IOException {
    return new String(Files.readAllBytes(file), UTF_8);
  }
}
