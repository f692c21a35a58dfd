package dev.ferry.runtime.order;

/** Keeps native actions and Java kernels from calls that would wait for themselves (NATIVE-2). */
public final class Callbacks {
  private static final ScopedValue<String> INSIDE = ScopedValue.newInstance();

  private Callbacks() {}

  /** Runs the user's code, which messages call {@code what}. */
  public static void run(String what, Runnable code) {
    ScopedValue.where(INSIDE, what).run(code);
  }

  /** Throws if this thread is in the user's code. */
  public static void checkOutside() {
    if (INSIDE.isBound()) {
      throw new IllegalStateException(
          "Ferry cannot queue, wait, allocate or close from inside " + INSIDE.get());
    }
  }
}
