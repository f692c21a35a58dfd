package dev.ferry.runtime.order;

import dev.ferry.spi.CommandQueue;

/**
 * Commands that count as queued, but are kept from the driver so that it can be given fewer. Both
 * methods run with the queue locked, so neither may wait or use another queue.
 */
public interface HeldCommands {
  /**
   * Takes the next command, and returns whether that is the only one held. If it cannot join those
   * so far, they are sent first.
   */
  boolean takeNext(CommandQueue driver);

  /** Gives the driver all that is held. Any thread may be the caller. */
  void send(CommandQueue driver);
}
