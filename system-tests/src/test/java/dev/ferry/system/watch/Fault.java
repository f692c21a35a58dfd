package dev.ferry.system.watch;

/** Makes the calls of one kind, from number {@code first} to number {@code last}, throw. */
public record Fault(Call call, long first, long last, RuntimeException thrown) {
  /** Fails one call, and lets the driver work on. */
  public static Fault once(Call call, long number, RuntimeException thrown) {
    return new Fault(call, number, number, thrown);
  }

  /** Fails one call, and each later one of its kind. */
  public static Fault from(Call call, long number, RuntimeException thrown) {
    return new Fault(call, number, Long.MAX_VALUE, thrown);
  }
}
