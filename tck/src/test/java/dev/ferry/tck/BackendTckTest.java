package dev.ferry.tck;

import static dev.ferry.Capability.KERNELS;
import static dev.ferry.tck.rig.Expectations.assertMentions;
import static dev.ferry.tck.rig.Expectations.refuses;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.tck.report.Request;
import dev.ferry.tck.rig.Warnings;
import dev.ferry.tck.toy.Toy;
import java.time.Duration;
import java.util.Properties;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.opentest4j.AssertionFailedError;
import org.opentest4j.TestAbortedException;

/** The kit as JUnit sees it, under its system properties. */
class BackendTckTest {
  private final Properties original = (Properties) System.getProperties().clone();

  @BeforeEach
  void clearTheBuildsProperties() {
    System.getProperties().keySet().removeIf(name -> name.toString().startsWith("ferry.tck."));
  }

  @AfterEach
  void restoreThem() {
    System.setProperties(original);
  }

  /** Runs the first test that a subclass with this selector makes. */
  private static void runFirst(String selector) throws Throwable {
    BackendTck subclass =
        new BackendTck() {
          @Override
          protected String selector() {
            return selector;
          }
        };
    try (var tests = subclass.rules()) {
      tests.findFirst().orElseThrow().getExecutable().execute();
    }
  }

  @Test
  void absentBackendIsSkippedUnlessItIsRequired() {
    System.setProperty("ferry.tck.require", "cpu");
    refuses(TestAbortedException.class, () -> runFirst("hip:1"), "hip");

    System.setProperty("ferry.tck.require", "cpu, HIP");
    refuses(AssertionFailedError.class, () -> runFirst("hip:1"), "ferry.tck.require");
  }

  @Test
  void absentCapabilityIsASkipThatNamesIt() {
    System.setProperty("ferry.tck.rule", "native");

    refuses(
        TestAbortedException.class, () -> runFirst(Toy.MINIMAL.request().selector()), "INTEROP");
  }

  @Test
  void failureSaysHowToRepeatItInTheBuild() {
    System.setProperty("ferry.tck.rule", "kernel-1");
    System.setProperty("ferry.tck.seed", " 5 ");
    String selector = Toy.MINIMAL.with(KERNELS).request().selector();

    refuses(
        AssertionFailedError.class,
        () -> runFirst(selector),
        "-Dferry.tck.rule=KERNEL-1 -Dferry.tck.seed=5");
  }

  @ParameterizedTest
  @CsvSource({
    "seed, many, ferry.tck.seed",
    "thorough, maybe, true or false",
    "timeLimit, 0, above 0"
  })
  void malformedPropertyIsRefused(String name, String value, String advice) {
    System.setProperty("ferry.tck." + name, value);

    refuses(IllegalArgumentException.class, () -> runFirst("toy"), advice);
  }

  @ParameterizedTest
  @CsvSource({"90, 90", "90s, 90", "5 Min, 300", "1_000, 1000"})
  void timeLimitIsReadAsPeopleTypeIt(String typed, long seconds) {
    System.setProperty("ferry.tck.timeLimit", typed);
    assertEquals(Duration.ofSeconds(seconds), Request.of("toy").timeLimit());
  }

  @Test
  void misspeltPropertyIsReported() {
    System.setProperty("ferry.tck.thourough", "true");
    try (Warnings warnings = new Warnings()) {
      Request.of("toy");

      assertMentions(warnings.take(), "ferry.tck.thourough", "thorough");
    }
  }
}
