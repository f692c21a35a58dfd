package dev.ferry.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.ferry.tck.fork.Jvm;
import dev.ferry.tck.fork.Transcript;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import java.util.regex.Pattern;

/** One call of the command, and what came of it. */
record Run(int exitCode, String out, String err) {
  /** Runs in this JVM. Arguments that start with -D set properties, as with the launcher. */
  static Run of(Object... arguments) {
    Properties before = (Properties) System.getProperties().clone();
    // The build's own settings, such as ferry.tck.thorough, are not the command's.
    System.getProperties().keySet().removeIf(name -> name.toString().startsWith("ferry."));
    System.setProperty("ferry.backend", "cpu");
    List<String> words = new ArrayList<>();
    for (Object argument : arguments) {
      String word = argument.toString();
      if (word.startsWith("-D")) {
        System.setProperty(word.substring(2, word.indexOf('=')), word.split("=", 2)[1]);
      } else {
        words.add(word);
      }
    }
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    try {
      int exitCode =
          FerryCommand.commandLine()
              .setOut(new PrintWriter(out))
              .setErr(new PrintWriter(err))
              .execute(words.toArray(String[]::new));
      return new Run(exitCode, out.toString(), err.toString());
    } finally {
      System.setProperties(before);
    }
  }

  /** Runs in this JVM, with the toy backend on the path. */
  static Run withToy(Path scratch, Object... arguments) throws IOException {
    URL[] entries = {ToyBackend.register(ToyBackend.class, scratch).toUri().toURL()};
    ClassLoader before = Thread.currentThread().getContextClassLoader();
    try (URLClassLoader loader = new URLClassLoader(entries, before)) {
      Thread.currentThread().setContextClassLoader(loader);
      return of(arguments);
    } finally {
      Thread.currentThread().setContextClassLoader(before);
    }
  }

  /** Returns a JVM of its own that has {@code entry} on its class path too. */
  static ProcessBuilder fork(Path entry, List<String> options, Object... arguments) {
    return Jvm.fresh()
        .options(options.toArray(String[]::new))
        .classPath(path -> path.add(entry.toString()))
        .process(
            FerryCommand.class.getName(), Arrays.stream(arguments).map(Object::toString).toList());
  }

  /** Runs a process to its end, with {@code input} on a pipe. */
  static Run process(ProcessBuilder builder, byte... input)
      throws IOException, InterruptedException {
    Transcript ended = Transcript.of(builder, input);
    return new Run(ended.status(), ended.output(), ended.errors());
  }

  static JsonObject json(Path file) throws IOException {
    return JsonParser.parseString(Files.readString(file)).getAsJsonObject();
  }

  JsonObject json() {
    return JsonParser.parseString(out).getAsJsonObject();
  }

  Run exits(int expected) {
    assertEquals(expected, exitCode, this::toString);
    return this;
  }

  /** Asserts that stdout has {@code text}, in which a space stands for any number of them. */
  Run prints(String text) {
    String pattern = Pattern.quote(text).replace(" ", "\\E +\\Q");
    assertTrue(Pattern.compile(pattern).matcher(out).find(), () -> text + " is not in " + this);
    return this;
  }

  /** Asserts that stderr is one line that has {@code text}. */
  Run complains(String text) {
    assertEquals(1, err.lines().count(), this::toString);
    assertTrue(err.startsWith("ferry: ") && err.contains(text), this::toString);
    return this;
  }
}
