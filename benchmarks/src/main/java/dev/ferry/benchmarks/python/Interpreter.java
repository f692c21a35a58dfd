package dev.ferry.benchmarks.python;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.ByteStreams;
import com.google.common.io.Resources;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.HashMap;
import java.util.Map;

/**
 * A Python process that runs {@code serve.py}. Importing a library takes seconds, so all the rows
 * of a JVM share one process. It ends when the JVM does.
 */
public final class Interpreter {
  /**
   * OpenBLAS's idle threads spin for 2 to this power cycles. It bridges the calls within Python's
   * turn, whereas the default would take the cores for most of the next contender's.
   */
  private static final String IDLE_SPIN = "24";

  private static final Map<String, Interpreter> STARTED = new HashMap<>();

  private final Process process;
  private int scopes;

  private Interpreter(String executable) {
    try {
      String script =
          Resources.toString(Resources.getResource(Interpreter.class, "serve.py"), UTF_8);
      ProcessBuilder builder = new ProcessBuilder(executable, "-c", script);
      builder.environment().put("OPENBLAS_THREAD_TIMEOUT", IDLE_SPIN);
      process = builder.redirectError(Redirect.INHERIT).start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the process of {@code executable}, which is started unless it is running. */
  static synchronized Interpreter of(String executable) {
    STARTED.values().removeIf(started -> !started.process.isAlive());
    return STARTED.computeIfAbsent(executable, Interpreter::new);
  }

  /** Ends every process, and so frees what they hold on a GPU. */
  public static synchronized void stopAll() {
    STARTED.values().forEach(started -> started.process.destroyForcibly().onExit().join());
    STARTED.clear();
  }

  /** Returns the number of a new, empty set of variables. */
  synchronized int newScope() {
    return scopes++;
  }

  /** Drops the variables of {@code scope}. */
  void forget(int scope) {
    run(scope, "", new byte[0]);
  }

  /**
   * Runs {@code code}, which sees {@code data}, and returns the bytes that it left in {@code
   * answer}.
   *
   * @throws IllegalStateException with Python's message, if the code raises an exception
   */
  synchronized byte[] run(int scope, String code, byte[] data) {
    byte[] text = code.getBytes(UTF_8);
    try {
      OutputStream requests = process.getOutputStream();
      requests.write((scope + " " + text.length + " " + data.length + "\n").getBytes(UTF_8));
      requests.write(text);
      requests.write(data);
      requests.flush();
      InputStream replies = process.getInputStream();
      int length = Integer.parseInt(line(replies));
      byte[] reply = new byte[Math.abs(length)];
      ByteStreams.readFully(replies, reply);
      if (length < 0) {
        throw new IllegalStateException("Python raised " + new String(reply, UTF_8));
      }
      return reply;
    } catch (IOException e) {
      process.destroyForcibly().onExit().join();
      throw new UncheckedIOException("Python ended early", e);
    }
  }

  private static String line(InputStream replies) throws IOException {
    StringBuilder line = new StringBuilder();
    for (int next = replies.read(); next != '\n'; next = replies.read()) {
      if (next < 0) {
        throw new EOFException();
      }
      line.append((char) next);
    }
    return line.toString();
  }
}
