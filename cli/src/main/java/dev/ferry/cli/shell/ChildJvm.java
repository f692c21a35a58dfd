package dev.ferry.cli.shell;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.ferry.tck.fork.Jvm;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A JVM with this one's options and class path, which may crash or hang without harming it. When a
 * wait for it times out, it prints its threads' stacks on stderr, if it still can, and ends.
 */
public final class ChildJvm implements AutoCloseable {
  private static final int SIGNALLED = 128;
  private static final Duration LAST_WORDS = Duration.ofSeconds(3);

  private final Process process;
  private final BlockingQueue<Optional<String>> lines = new LinkedBlockingQueue<>();

  /**
   * What a child gets beyond this JVM's own settings.
   *
   * @param crashFolder where the JVM leaves its log if it crashes
   */
  public record Setup(List<Path> classPath, Path crashFolder, Redirect stderr) {}

  private ChildJvm(Process process) {
    this.process = process;
  }

  /** Starts a child that runs the public class {@code mainClass}. */
  public static ChildJvm start(Setup setup, String mainClass, List<String> arguments)
      throws IOException {
    String crashFolder = setup.crashFolder().toAbsolutePath().toString().replace("%", "%%");
    ProcessBuilder process =
        Jvm.likeThisOne(
                "-XX:ErrorFile=" + Path.of(crashFolder, "hs_err_%p.log"),
                "-XX:-CreateCoredumpOnCrash")
            .options("-D" + ProgressBar.TERMINAL + "=false", "-Dstdout.encoding=UTF-8")
            .classPath(path -> setup.classPath().forEach(entry -> path.add(entry.toString())))
            .process(
                Leash.class.getName(),
                Stream.concat(Stream.of(mainClass), arguments.stream()).toList());
    ChildJvm child = new ChildJvm(process.redirectError(setup.stderr()).start());
    Thread.ofPlatform().daemon().name("ferry-child-output").start(child::collectLines);
    return child;
  }

  /** Returns the next line of the child's stdout, or null at its end. */
  public @Nullable String nextLine(Duration limit) throws InterruptedException, TimeoutException {
    Optional<String> line =
        limit.isPositive() ? lines.poll(NANOSECONDS.convert(limit), NANOSECONDS) : null;
    if (line == null) {
      throw overdue();
    }
    return line.orElse(null);
  }

  /** Waits for the child to end, and returns its exit code. */
  public int exitCode(Duration limit) throws InterruptedException, TimeoutException {
    if (!process.waitFor(limit)) {
      throw overdue();
    }
    return process.exitValue();
  }

  /** Returns "exit code 1" or "signal 6". */
  public static String describe(int exitCode) {
    return exitCode > SIGNALLED ? "signal " + (exitCode - SIGNALLED) : "exit code " + exitCode;
  }

  @Override
  public void close() {
    List<ProcessHandle> descendants = process.descendants().toList();
    process.toHandle().destroyForcibly();
    descendants.forEach(ProcessHandle::destroyForcibly);
    // The next child may need the device that this one holds.
    process.onExit().completeOnTimeout(process, LAST_WORDS.toNanos(), NANOSECONDS).join();
  }

  private TimeoutException overdue() throws InterruptedException {
    TimeoutException timeout = new TimeoutException();
    try (OutputStream leash = process.getOutputStream()) {
      leash.write('\n');
    } catch (IOException e) {
      timeout.addSuppressed(e); // It has ended in the meantime.
    }
    process.waitFor(LAST_WORDS);
    return timeout;
  }

  private void collectLines() {
    try (BufferedReader output = process.inputReader(UTF_8)) {
      for (String line = output.readLine(); line != null; line = output.readLine()) {
        lines.add(Optional.of(line));
      }
    } catch (IOException e) {
      lines.add(Optional.of("The rest of the output is lost: " + e.getMessage()));
    } finally {
      lines.add(Optional.empty());
    }
  }
}
