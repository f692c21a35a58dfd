package dev.ferry.tck.probe;

/**
 * Makes some calls of one kind throw.
 *
 * @param call their kind
 * @param first the number of the first, counted from 1
 * @param last the number of the last
 * @param thrown what they throw
 */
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
