package dev.ferry.runtime.order;

import java.util.function.Supplier;

/** Makes room when a driver is short of memory (MEM-2). */
public interface Reclaimer {
  /**
   * Repeats a driver call that has just thrown {@code DeviceOutOfMemoryException}, giving memory
   * back before each try. If none is left to give, the last try's exception is thrown.
   */
  <R> R retry(Supplier<R> driverCall);
}
