package dev.ferry.runtime.device;

import dev.ferry.runtime.order.Claim;
import dev.ferry.runtime.order.HostSequence;
import dev.ferry.runtime.order.Use;
import dev.ferry.runtime.transfer.Transfers;
import java.util.ArrayList;
import java.util.List;

/**
 * Work that a caller finishes on its own thread, outside any stream, on arrays of any devices. Its
 * ranges are ordered like a stream operation's, and keep their devices from freeing them.
 */
public final class HostOperation implements AutoCloseable {
  private final HostSequence sequence = new HostSequence();
  private final Claim claim = new Claim();
  private final List<ArrayStorage> storages = new ArrayList<>(2);
  private boolean complete;

  /** Adds a range to those that the operation touches. */
  public void add(ArrayStorage storage, long from, long to, Use use) {
    storages.add(storage);
    storage.allocation().settleFor(sequence);
    claim.add(storage.allocation(), from, to, use);
  }

  /** Waits for the earlier work on the ranges. Unless it throws, {@link #close} must follow. */
  public void start() {
    sequence.register(claim);
    try {
      claim.dependencies().await();
      storages.forEach(storage -> storage.home().failure().check());
      zero(Claim.Zeroing.FIRST);
    } catch (RuntimeException | Error e) {
      abandonUnstarted();
      throw e;
    }
  }

  /** Says that the operation wrote all that it promised to. */
  public void complete() {
    complete = true;
  }

  @Override
  public void close() {
    try {
      if (!complete) {
        zero(Claim.Zeroing.IF_ABANDONED);
      }
    } finally {
      sequence.finish();
    }
  }

  /** One device's failure must not leave the other's new array showing an old one's bytes. */
  private void abandonUnstarted() {
    try {
      claim.dependencies().awaitUnlessFailed();
      zero(Claim.Zeroing.FIRST);
    } finally {
      close();
    }
  }

  private void zero(Claim.Zeroing owed) {
    for (int i = 0; i < claim.size(); i++) {
      if (claim.zeroing(i) == owed) {
        int index = i;
        storages.stream()
            .filter(storage -> storage.allocation() == claim.lease(index))
            .findFirst()
            .filter(storage -> !storage.home().failure().hasHappened())
            .ifPresent(storage -> zero(storage, claim.zeroFrom(index), claim.zeroTo(index)));
      }
    }
  }

  private static void zero(ArrayStorage storage, long from, long to) {
    if (storage.block().isAddressable()) {
      Transfers.zeroOnHost(storage.allocation(), from, to);
    } else {
      storage
          .home()
          .runAside(
              queue -> storage.home().transfers().zero(queue, storage.allocation(), from, to));
    }
  }
}
