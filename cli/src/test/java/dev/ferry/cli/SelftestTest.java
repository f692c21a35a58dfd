package dev.ferry.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.hash.Hashing;
import dev.ferry.cli.ToyBackend.Fault;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SelftestTest {
  @TempDir Path scratch;

  @Test
  void movesAMillionFloatsAndRunsTheKernel() {
    Run run = Run.of("selftest").exits(0).prints("device cpu:0").prints("4,000,000 bytes");
    run.prints("kernel y += 2 x is exact on 1,000,000 floats").prints("result PASSED");
    assertEquals(2, run.out().lines().filter(line -> line.endsWith(" GB/s")).count());
    assertEquals("", run.err());
  }

  /** A chunk of a small file holds 262,139 bytes. */
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 262_138, 262_139, 262_140, 524_278, 3_000_001})
  void printsTheDigestOfAFile(int size) throws IOException {
    byte[] bytes = noise(size);
    Run.of("selftest", "--file", Files.write(scratch.resolve("@a file"), bytes))
        .exits(0)
        .prints("sha256 " + sha256(bytes));
  }

  @ParameterizedTest
  @ValueSource(strings = {"-", "/dev/stdin"})
  @DisabledOnOs(OS.WINDOWS)
  void readsAPipe(String name) throws Exception {
    byte[] bytes = noise(700_001);
    Run.process(Run.fork(scratch, List.of(), "selftest", "--backend=cpu", "--file", name), bytes)
        .exits(0)
        .prints("sha256 " + sha256(bytes));
  }

  @ParameterizedTest
  @ValueSource(strings = {"-Dferry.memoryLimit=10001", "-Dferry.pinnedLimit=16 KiB"})
  void aSmallLimitGivesTheSameDigest(String limit) {
    String digest =
        Run.of("selftest", "--elements=50k")
            .out()
            .lines()
            .filter(line -> line.startsWith("sha256"))
            .findAny()
            .orElseThrow();
    Run run = Run.of(limit, "selftest", "--elements=50k").exits(0).prints("is exact");
    assertTrue(run.out().contains(digest), run::toString);
  }

  @Test
  void drawsABarOnStderrOnly() throws IOException {
    Path file = Files.write(scratch.resolve("file"), noise(1000));
    Run run = Run.of("selftest", "--progress", "--file", file).exits(0);
    assertTrue(run.err().contains("#] 100% 1000 B") && !run.out().contains("#"), run::toString);
    assertEquals("", Run.of("-Ddev.ferry.cli.terminal=true", "selftest", "--no-progress").err());
    assertTrue(Run.of("-Ddev.ferry.cli.terminal=true", "selftest").err().contains("100%"));
  }

  @Test
  void namesTheFirstWrongByteAndDigestsWhatCameBack() throws IOException {
    Path file = Files.write(scratch.resolve("file"), new byte[] {1, 2, 3, 4});
    Run.withToy(scratch, "selftest", "--backend", Fault.CORRUPTS.selector(), "--file", file)
        .exits(1)
        .prints("MISMATCH: byte 3 went up as 0x04 and came back as 0x05")
        .prints(sha256(new byte[] {1, 2, 3, 5}))
        .prints("result FAILED");
  }

  @Test
  void aLostCopyOfZerosShows() throws IOException {
    Path file = Files.write(scratch.resolve("file"), new byte[100]);
    Run.withToy(scratch, "selftest", "--backend", Fault.LOSES_DOWNLOADS.selector(), "--file", file)
        .exits(1)
        .prints("MISMATCH: byte 0 went up as 0x00");
  }

  @Test
  void aWrongKernelFails() throws IOException {
    Run.withToy(scratch, "selftest", "--backend", Fault.SKIPS_KERNELS.selector())
        .exits(1)
        .prints("every byte came back")
        .prints("MISMATCH: y[0] is 3.0, but must be 11.0");
  }

  @Test
  void saysWhyTheKernelWasNotRunAndThatTheDriverIsAStandIn() throws IOException {
    Run.withToy(scratch, "selftest", "--backend", " TOY : 0 ")
        .exits(0)
        .prints("kernel not run: toys have no compiler")
        .prints("STAND-IN");
  }

  private static byte[] noise(int size) {
    byte[] bytes = new byte[size];
    new Random(size).nextBytes(bytes);
    return bytes;
  }

  private static String sha256(byte[] bytes) {
    return Hashing.sha256().hashBytes(bytes).toString();
  }
}
