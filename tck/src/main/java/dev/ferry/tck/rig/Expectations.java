package dev.ferry.tck.rig;

import static org.junit.jupiter.api.Assertions.assertThrowsExactly;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import org.junit.jupiter.api.function.Executable;

/** Assertions that JUnit lacks. */
public final class Expectations {
  private Expectations() {}

  /** Checks that {@code call} throws exactly {@code type}, with each of {@code facts} named. */
  public static <E extends Throwable> E refuses(Class<E> type, Executable call, Object... facts) {
    E thrown = assertThrowsExactly(type, call);
    assertMentions(String.valueOf(thrown.getMessage()), facts);
    return thrown;
  }

  /** Checks that {@code text} contains each of {@code facts}. */
  public static void assertMentions(String text, Object... facts) {
    for (Object fact : facts) {
      assertTrue(text.contains(fact.toString()), () -> "'" + fact + "' is missing from: " + text);
    }
  }

  /** Checks a figure, which {@code what} names, against its limit. */
  public static void assertAtMost(long limit, long actual, String what) {
    if (actual > limit) {
      fail("%s: expected at most %s, but was %s".formatted(what, limit, actual));
    }
  }
}
