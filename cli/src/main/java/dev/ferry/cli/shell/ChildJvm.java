package dev.ferry.cli.shell;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeoutException;

/** A JVM with this one's options and class path, which may crash or hang without harming it. */
public final class ChildJvm implements AutoCloseable {
  private static final int SIGNALLED = 128;

  private final Process process;
  private final BlockingQueue<Optional<String>> lines = new LinkedBlockingQueue<>();
  private final Thread reaper = new Thread(this::kill);

  /**
   * What a child gets beyond this JVM's own settings.
   *
   * @param crashFolder where the JVM leaves its log if it crashes
   */
  public record Setup(List<Path> classPath, Path crashFolder, Redirect stderr) {}

  private ChildJvm(Process process) {
    this.process = process;
  }

  /** Starts a child. {@code arguments} are further JVM options, a main class and its arguments. */
  public static ChildJvm start(Setup setup, List<String> arguments) throws IOException {
    StringBuilder classPath = new StringBuilder(System.getProperty("java.class.path"));
    setup.classPath().forEach(entry -> classPath.append(File.pathSeparator).append(entry));
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("-XX:ErrorFile=" + setup.crashFolder().toAbsolutePath().resolve("hs_err_%p.log"));
    command.add("-XX:-CreateCoredumpOnCrash");
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(List.of("-D" + ProgressBar.TERMINAL + "=false", "-Dstdout.encoding=UTF-8"));
    command.addAll(List.of("-cp", classPath.toString()));
    command.addAll(arguments);
    ChildJvm child =
        new ChildJvm(new ProcessBuilder(command).redirectError(setup.stderr()).start());
    Runtime.getRuntime().addShutdownHook(child.reaper);
    Thread.ofPlatform().daemon().name("ferry-child-output").start(child::collectLines);
    return child;
  }

  /** Returns the next line of the child's stdout, or nothing at its end. */
  public Optional<String> nextLine(Duration limit) throws InterruptedException, TimeoutException {
    Optional<String> line =
        limit.isPositive() ? lines.poll(NANOSECONDS.convert(limit), NANOSECONDS) : null;
    if (line == null) {
      throw new TimeoutException();
    }
    return line;
  }

  /** Waits for the child to end, and returns its exit code. */
  public int exitCode(Duration limit) throws InterruptedException, TimeoutException {
    if (!process.waitFor(limit)) {
      throw new TimeoutException();
    }
    return process.exitValue();
  }

  /** Returns "exit code 1" or "signal 6". */
  public static String describe(int exitCode) {
    return exitCode > SIGNALLED ? "signal " + (exitCode - SIGNALLED) : "exit code " + exitCode;
  }

  @Override
  public void close() {
    kill();
    Runtime.getRuntime().removeShutdownHook(reaper);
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

  private void kill() {
    List<ProcessHandle> descendants = process.descendants().toList();
    process.toHandle().destroyForcibly();
    descendants.forEach(ProcessHandle::destroyForcibly);
  }
}
