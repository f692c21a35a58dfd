package dev.ferry.tck.faults;

import static dev.ferry.tck.rig.Expectations.assertAtMost;
import static dev.ferry.tck.rig.Expectations.assertMentions;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ferry.DeviceException;
import dev.ferry.tck.report.Outcome;
import dev.ferry.tck.report.Report;
import dev.ferry.tck.report.Request;
import dev.ferry.tck.report.Result;
import dev.ferry.tck.rig.Script;
import dev.ferry.tck.rig.Span;
import dev.ferry.tck.runner.Kit;
import dev.ferry.tck.runner.Run;
import dev.ferry.tck.toy.Toy;
import dev.ferry.tck.toy.ToyDriver;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** What a failure tells a backend's author. */
class FailureTest {
  private static Report run(Request request) {
    return Kit.run(request, _ -> {});
  }

  @Test
  void failureGivesTheRuleTheFirstWrongElementAndTheCommand() {
    Toy toy =
        CopyFaults.copying(
            copy -> copy.sized(copy.to() == 20 ? copy.byteSize() - 4 : copy.byteSize()));
    Report report = run(toy.request("subBufferCountsInStorageOrder").withSeed(7));

    Result result = report.results().getFirst();
    assertEquals(Outcome.FAILED, result.outcome());
    assertMentions(
        result.message(),
        result.rule().text(),
        "at index 13 of 24: expected 3 (bytes",
        "but was",
        "stream.fill(a0.subBuffer(5, 9), 3);",
        "./ferry tck --backend toy --rule VIEW-3 --seed 7 --reduced");
  }

  @Test
  void failureShowsTheStepsThatTouchedTheWrongBytes() {
    Script script = new Script();
    script.declare("a", "declare a");
    script.declare("b", "declare b");
    script.declare("c", "declare c");
    script.write(() -> "write the source", Span.of("a", 12, 4));
    script.write(() -> "write beside the source", Span.of("a", 8, 4));
    script.copy(
        () -> "transpose",
        new Span<>("a", 0, 4, new long[] {2, 3}, new long[] {4, 12}),
        Span.of("b", 0, 24));
    for (int k = 0; k < 100; k++) {
      script.write(() -> "write elsewhere", Span.of("c", 0, 24));
    }
    script.write(() -> "write far away", Span.of("b", 20, 4));
    script.write(() -> "write around it", new Span<>("b", 0, 4, new long[] {2}, new long[] {8}));

    assertEquals(
        List.of(
            "declare a",
            "declare b",
            "write the source",
            "transpose",
            "write around it // the nearest write to other bytes",
            "// Other steps, which are left out: 102"),
        script.trace("b", 5).strip().lines().map(String::strip).toList());
  }

  @Test
  void failureShowsAnEarlyStepBehindThousands() {
    Toy toy =
        CopyFaults.copying(copy -> copy.byteSize() == 3 && copy.to() < 256 ? copy.sized(2) : copy);
    String message =
        run(toy.request("everyPairOfAlignmentsWithEveryTail")).results().getFirst().message();

    assertMentions(message, "is byte 130 of", ", 128, 3);");
    assertAtMost(16, message.lines().count(), message);
  }

  @Test
  void failureThatSticksIsShownAsItself() {
    Toy toy = CopyFaults.copying(copy -> copy.sized(Long.MAX_VALUE));
    String message =
        run(toy.request("singleBytesKeepTheirPlaceInTheQueue")).results().getFirst().message();

    assertMentions(message, "\ndev.ferry.DeviceException: A command of the toy failed");
  }

  @Test
  void failingProgramShrinksToAFewLinesOfJava() {
    Report report = run(OrderFaults.IGNORES_WAITS.request("randomProgramsGiveTheDigest"));

    String message = report.results().getFirst().message();
    assertMentions(
        message, "A random program of 60 steps failed", "device.newStream(", Fault.WRONG_ELEMENT);
    assertAtMost(10, message.lines().filter(line -> line.matches("  \\S.*")).count(), message);
    assertEquals(Optional.empty(), report.digest());
  }

  @Test
  void hangFailsItsRuleAndAThirdEndsTheRun() {
    Toy stuck =
        Toy.MINIMAL.withDrivers(
            toy -> {
              assertThrows(InterruptedException.class, new CountDownLatch(1)::await);
              throw new DeviceException("abandoned");
            });
    try (Run run = new Run(stuck.request("FILL-1").withTimeLimit(Duration.ofSeconds(1)))) {
      List<Result> results = run.checks().stream().limit(4).map(run::test).toList();

      for (Result hung : results.subList(0, 3)) {
        assertEquals(Outcome.FAILED, hung.outcome());
        assertMentions(hung.message(), "FILL-1 is broken", "It hung");
      }
      assertEquals(Outcome.NOT_RUN, results.getLast().outcome());
    }
  }

  @Test
  void brokenDriverIsReplacedForTheNextTest() {
    AtomicInteger opened = new AtomicInteger();
    Toy once =
        Toy.MINIMAL.withDrivers(
            toy -> new ToyDriver(opened.getAndIncrement() == 0 ? toy.withMemory(1, 1) : toy));

    List<Outcome> outcomes =
        run(once.request("subBufferCountsInStorageOrder")).results().stream()
            .map(Result::outcome)
            .toList();

    assertEquals(List.of(Outcome.FAILED, Outcome.PASSED), outcomes);
  }
}
