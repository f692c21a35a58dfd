package dev.ferry.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.Gson;
import dev.ferry.cli.ToyBackend.Fault;
import dev.ferry.cli.report.BackendRun;
import dev.ferry.cli.report.KitReport;
import dev.ferry.cli.report.TestResult;
import dev.ferry.cli.report.Verdict;
import dev.ferry.tck.report.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class TckCommandTest {
  @TempDir Path scratch;

  @Test
  void aPartialRunPassesButIsNotCalledConformant() throws IOException {
    Run run =
        tck("--backend", " CPU,", "toy:0 ", "--rule", "order2", "--reduced", "--seed", " 7")
            .exits(0);
    run.prints("seed 7").prints("ORDER-2").prints("Digests of the seeded programs: identical");
    assertFalse(run.out().contains("conformant"), run::toString);
    assertEquals(List.of(Verdict.PARTIAL, Verdict.PARTIAL), verdicts());
    assertEquals(ToyBackend.NAME, report().backends().getLast().device().name());
  }

  @Test
  void aFailureGivesTheWholeCommandThatRepeatsIt() throws IOException {
    tck(
            "-Dferry.pool=false",
            "--backend",
            Fault.CORRUPTS.selector(),
            "--rule",
            "COPY-2",
            "--time-limit=3 min",
            "--reduced")
        .exits(1)
        .prints("COPY-2 FAILED")
        .prints(
            "-Dferry.pool=false tck --time-limit 180 --classpath '"
                + scratch.resolve("my backend")
                + "'")
        .prints("--backend toy:1 --rule COPY-2 --seed 1 --reduced");
    assertEquals(List.of(Verdict.FAILED), verdicts());
  }

  @Test
  void failFastStopsAtTheFirstFailureAndTheRepeatKeepsABackendsOwnOptions() throws Exception {
    ProcessBuilder process =
        Run.fork(
            ToyBackend.register(ToyBackend.class, scratch),
            List.of("-Dtoy.mode=a b", "-Xss2m"),
            "tck",
            "--backend=" + Fault.CORRUPTS.selector() + ",cpu",
            "--rule=copy",
            "--reduced",
            "--fail-fast",
            "--report",
            scratch);
    process.environment().put("JAVA_TOOL_OPTIONS", "-Dhttp.proxyPassword=secret");
    Run run =
        Run.process(process)
            .exits(1)
            .prints("'-Dtoy.mode=a b' -Xss2m tck --backend toy:1")
            .prints("stopped at its first failure");
    assertFalse(run.out().contains("secret"), run::toString);
    assertEquals(List.of(Verdict.FAILED, Verdict.INCOMPLETE), verdicts());
    List<Outcome> outcomes = outcomes();
    assertEquals(
        Set.of(Outcome.NOT_RUN),
        Set.copyOf(outcomes.subList(outcomes.indexOf(Outcome.FAILED) + 1, outcomes.size())));
  }

  @Test
  void oneDriverStaysOpenAcrossTheRules() throws IOException {
    Path toy = ToyBackend.register(ToyBackend.Chatty.class, scratch);
    Run run =
        Run.of("tck", "-cp", toy, "--backend=toy", "--rule=ARRAY-1,COPY-2,FILL-1", "--reduced");
    assertEquals(List.of(ToyBackend.Chatty.LINE), run.exits(0).err().lines().toList());
  }

  @Test
  void anAbsentBackendGetsOneLineAndARedReport() throws IOException {
    assertEquals("", tck("--backend", "tyo").exits(1).complains("Did you mean toy?").out());
    assertEquals(List.of(Verdict.ABSENT), verdicts());
  }

  @Test
  void aBackendThatRanNoTestFails() throws IOException {
    tck("--backend", "toy", "--rule", "KERNEL-3")
        .exits(1)
        .prints("n/a KERNELS")
        .prints("No test ran");
    assertEquals(List.of(Verdict.INCOMPLETE), verdicts());
  }

  @Test
  void aCrashFailsItsRuleAndTheRunGoesOn() throws IOException {
    tck("--backend", Fault.CRASHES.selector() + ",toy:0", "--rule", "COPY-3,FILL-1", "--reduced")
        .exits(1)
        .prints("crashed during a test of COPY-3")
        .prints("SIGSEGV")
        .prints("during a test of FILL-1");
    assertEquals(List.of(Verdict.FAILED, Verdict.PARTIAL), verdicts());
    try (Stream<Path> files = Files.list(scratch)) {
      assertTrue(files.anyMatch(file -> file.getFileName().toString().startsWith("hs_err")));
    }
  }

  @Test
  void aDriverThatExitsWithZeroHasNotPassedAndIsGivenUp() throws IOException {
    tck("--backend", Fault.EXITS.selector(), "--reduced").exits(1).prints("after 5 JVMs were lost");
    KitReport report = report();
    assertEquals(Outcome.NOT_RUN, report.backends().getFirst().results().getLast().outcome());
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void aFrozenJvmIsKilledAndFailsItsRule() throws IOException {
    tck("--backend", Fault.FREEZES.selector(), "--rule", "COPY-3", "--time-limit", "2s")
        .exits(1)
        .prints("COPY-3");
    assertFalse(verdicts().getFirst().isSuccess());
    ProcessHandle.current().children().forEach(child -> child.onExit().join());
  }

  private Run tck(Object... arguments) throws IOException {
    Path toy = ToyBackend.register(ToyBackend.class, scratch);
    return Run.of(
        Stream.concat(
                Stream.of("tck", "--classpath", toy, "--report", scratch), Stream.of(arguments))
            .toArray());
  }

  private KitReport report() throws IOException {
    return new Gson().fromJson(Run.json(scratch.resolve("tck.json")), KitReport.class);
  }

  private List<Outcome> outcomes() throws IOException {
    return report().backends().getFirst().results().stream().map(TestResult::outcome).toList();
  }

  private List<Verdict> verdicts() throws IOException {
    return report().backends().stream().map(BackendRun::verdict).toList();
  }
}
