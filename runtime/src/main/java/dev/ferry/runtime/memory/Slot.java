package dev.ferry.runtime.memory;

import dev.ferry.runtime.order.Commands;
import org.jspecify.annotations.Nullable;

/** A buffer of a {@link StagingRing}. Closing it gives it back, with its commands in flight. */
public final class Slot implements AutoCloseable {
  private final StagingRing ring;
  private final Block block;

  /** Whether the ring has it beyond its usual number. */
  boolean isExtra;

  // The ring guards these while the slot is free, and the borrower has them while it is lent.
  boolean lent = true;
  long returnedAt;
  long offset;
  long end;
  @Nullable Commands user;
  long userCommands;

  Slot(StagingRing ring, Block block) {
    this.ring = ring;
    this.block = block;
  }

  /** Returns the memory. */
  public Block block() {
    return block;
  }

  /** Returns where the borrower's bytes start. */
  public long offset() {
    return offset;
  }

  boolean isIdle() {
    return user == null || user.haveFinished(userCommands);
  }

  void awaitIdle() {
    if (user != null) {
      user.await(user.fenceAfter(userCommands));
    }
  }

  @Override
  public void close() {
    ring.takeBack(this);
  }
}
