package dev.ferry.runtime.order;

import com.google.common.base.Throwables;
import java.lang.reflect.UndeclaredThrowableException;

/** Keeps native actions and Java kernels from calls that would wait for themselves (NATIVE-2). */
public final class Callbacks {
  private static final ScopedValue<String> INSIDE = ScopedValue.newInstance();

  private Callbacks() {}

  /** Runs the user's code, which messages call {@code what}. */
  public static void run(String what, Runnable code) {
    ScopedValue.where(INSIDE, what).run(code);
  }

  /** Returns what a native action threw, for its caller to throw, or throws it if unchecked. */
  public static RuntimeException unchecked(Throwable thrown) {
    Throwables.throwIfUnchecked(thrown);
    if (thrown instanceof InterruptedException) {
      Thread.currentThread().interrupt();
    }
    return new UndeclaredThrowableException(thrown, "A native action threw " + thrown);
  }

  /** Throws if this thread is in the user's code. */
  public static void checkOutside() {
    if (INSIDE.isBound()) {
      throw new IllegalStateException(
          "Ferry cannot queue, wait, allocate or close from inside " + INSIDE.get());
    }
  }
}
