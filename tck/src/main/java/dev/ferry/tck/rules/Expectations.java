package dev.ferry.tck.rules;

import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.function.Executable;

/** Assertions that JUnit lacks. */
final class Expectations {
  private Expectations() {}

  /** Checks that {@code call} throws exactly {@code type}, with each of {@code facts} named. */
  static <E extends Throwable> E refuses(Class<E> type, Executable call, Object... facts) {
    E thrown = org.junit.jupiter.api.Assertions.assertThrowsExactly(type, call);
    assertMentions(String.valueOf(thrown.getMessage()), facts);
    return thrown;
  }

  static void assertMentions(String text, Object... facts) {
    for (Object fact : facts) {
      assertTrue(text.contains(fact.toString()), () -> "'" + fact + "' is missing from: " + text);
    }
  }

  static void assertAtMost(long limit, long actual, String what) {
    if (actual > limit) {
      fail("%s: expected at most %s, but was %s".formatted(what, limit, actual));
    }
  }

  /** Waits for {@code condition}. If it never comes, the test's time limit reports a hang. */
  static void eventually(BooleanSupplier condition) throws InterruptedException {
    while (!condition.getAsBoolean()) {
      Thread.sleep(1);
    }
  }
}
