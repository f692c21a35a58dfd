package dev.ferry.cli.shell;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChildJvmTest {
  private static final Duration AMPLE = Duration.ofMinutes(2);

  @TempDir Path scratch;

  /** Prints its argument, and never ends. */
  public static final class Stuck {
    public static void main(String[] arguments) {
      System.out.println(arguments[0]);
      new Semaphore(0).acquireUninterruptibly();
    }
  }

  @Test
  void anOverdueChildSaysWhereItStandsAndEnds() throws Exception {
    Path err = scratch.resolve("err");
    ChildJvm.Setup setup = new ChildJvm.Setup(List.of(), scratch, Redirect.to(err.toFile()));
    try (ChildJvm child = ChildJvm.start(setup, Stuck.class.getName(), List.of("ready"))) {
      assertEquals("ready", child.nextLine(AMPLE));
      assertThrows(TimeoutException.class, () -> child.nextLine(Duration.ZERO));
      assertEquals(Exit.FAILED, child.exitCode(AMPLE));
    }
    String stacks = Files.readString(err);
    assertTrue(stacks.contains("ChildJvmTest$Stuck.main"), stacks);
  }

  @Test
  void aChildWhoseParentIsGoneEndsWithoutAWord() throws IOException, InterruptedException {
    Path err = scratch.resolve("err");
    Process child =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                Leash.class.getName(),
                Stuck.class.getName(),
                "ready")
            .redirectError(err.toFile())
            .start();
    try {
      child.getOutputStream().close();
      assertTrue(child.waitFor(AMPLE));
      assertEquals(
          List.of(),
          Files.readAllLines(err).stream().filter(line -> line.contains(" at ")).toList());
    } finally {
      child.destroyForcibly();
    }
  }
}
