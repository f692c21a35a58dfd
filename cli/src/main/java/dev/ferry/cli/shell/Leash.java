package dev.ferry.cli.shell;

import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Map;

/**
 * The main class of every {@link ChildJvm}. It runs the real one, and halts when its stdin ends, so
 * that no child outlives its parent. A byte on stdin first makes it print where each thread stands.
 */
final class Leash {
  private Leash() {}

  public static void main(String[] arguments) throws ReflectiveOperationException {
    Thread.ofPlatform().daemon().name("ferry-leash").start(Leash::watch);
    Object rest = Arrays.copyOfRange(arguments, 1, arguments.length);
    Class.forName(arguments[0]).getMethod("main", String[].class).invoke(null, rest);
  }

  private static void watch() {
    try {
      if (System.in.read() >= 0) {
        System.err.print(stacks());
      }
    } catch (IOException e) {
      System.err.println("ferry: the parent process is out of reach: " + e.getMessage());
    } finally {
      ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
      Runtime.getRuntime().halt(Exit.FAILED);
    }
  }

  private static String stacks() {
    StringBuilder text = new StringBuilder("The time is up. The threads stand here:\n");
    Thread.getAllStackTraces().entrySet().stream()
        .filter(entry -> entry.getKey() != Thread.currentThread() && entry.getValue().length > 0)
        .sorted(Map.Entry.comparingByKey(Comparator.comparingLong(Thread::threadId)))
        .forEach(
            entry -> {
              text.append(
                  Text.format("\"%s\" %s\n", entry.getKey().getName(), entry.getKey().getState()));
              Arrays.stream(entry.getValue()).forEach(at -> text.append("    at " + at + "\n"));
            });
    return Text.printable(text.toString());
  }
}
