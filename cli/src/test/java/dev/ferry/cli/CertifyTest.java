package dev.ferry.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.cli.ToyBackend.Fault;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** A run that passes takes minutes, so scripts/check-bundle has that one. */
class CertifyTest {
  @TempDir Path scratch;

  @Test
  void leavesEveryReportWhenEveryStepCrashes() throws Exception {
    Path folder = Files.createDirectories(scratch.resolve("reports"));
    Files.writeString(folder.resolve("notes.txt"), "the user's own");
    Files.writeString(folder.resolve("bandwidth.svg"), "an earlier run's");
    certify(ToyBackend.Landmine.class, "--backend=landmine", "--out", folder)
        .exits(1)
        .prints("devices all CRASHED")
        .prints("selftest landmine CRASHED")
        .prints("tck landmine FAILED")
        .prints("blas landmine CRASHED")
        .prints("bench landmine CRASHED")
        .prints("while it looked for the device")
        .prints("SIGSEGV")
        .prints("NOT PASSED");
    for (String name : List.of("summary.txt", "tck.html", "tck.xml", "tck.json", "bench.json")) {
      assertTrue(Files.size(folder.resolve(name)) > 0, name);
    }
    assertTrue(Files.readString(folder.resolve("steps.log")).contains("A fatal error"));
    assertFalse(Run.json(folder.resolve("summary.json")).get("passed").getAsBoolean());
    try (FileSystem archive = FileSystems.newFileSystem(folder.resolve("reports.zip"));
        Stream<Path> files = Files.list(archive.getPath("reports"))) {
      assertEquals(
          "bench.json hs_err_.log steps.log summary.json summary.txt tck.html tck.json tck.xml",
          files
              .map(file -> file.getFileName().toString().replaceAll("\\d", ""))
              .distinct()
              .sorted()
              .collect(Collectors.joining(" ")));
      assertEquals(
          Files.readString(folder.resolve("summary.txt")),
          Files.readString(archive.getPath("reports/summary.txt")));
    }
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void stopsAStepAtItsLimit() throws Exception {
    String device = Fault.FREEZES.selector();
    certify(ToyBackend.class, "--backend", device, "--total-time=10", "--out", scratch)
        .exits(1)
        .prints("stopped at its limit")
        .prints("NOT PASSED");
  }

  private Run certify(Class<? extends ToyBackend> backend, Object... options) throws Exception {
    ProcessBuilder process = Run.fork(ToyBackend.register(backend, scratch), List.of(), "certify");
    List.of(options).forEach(option -> process.command().add(option.toString()));
    return Run.process(process);
  }
}
