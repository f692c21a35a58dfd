package dev.ferry.cli.shell;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.tck.fork.Jvm;
import dev.ferry.tck.fork.Transcript;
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
    Transcript ended = Jvm.fresh().run(Leash.class, Stuck.class.getName(), "ready");
    assertEquals(Exit.FAILED, ended.status());
    assertEquals(List.of(), ended.output().lines().filter(line -> line.contains(" at ")).toList());
  }
}
