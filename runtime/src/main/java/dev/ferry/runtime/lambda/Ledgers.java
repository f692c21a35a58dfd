package dev.ferry.runtime.lambda;

import dev.ferry.compiler.c.FaultRecord;
import dev.ferry.runtime.memory.Allocator;
import dev.ferry.runtime.memory.Block;
import dev.ferry.runtime.memory.Space;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A device's idle ledgers. There are as many as were ever in flight at once, until it closes. */
final class Ledgers {
  /** Pinning is slow, so the usual ledgers are allocated several at a time. */
  private static final int ALLOCATED_TOGETHER = 16;

  private final Allocator allocator;
  private final Map<Integer, Deque<Ledger>> idleByPages = new HashMap<>();

  Ledgers(Allocator allocator) {
    this.allocator = allocator;
  }

  /** Returns a ledger whose fault record has at least so many pages. */
  Ledger take(int leastPages) {
    int pages = Integer.highestOneBit(2 * leastPages - 1);
    Ledger idle = poll(pages);
    if (idle != null) {
      return idle;
    }
    int count = Math.ceilDiv(ALLOCATED_TOGETHER, pages);
    Block device = allocator.unpooled(count * Ledger.deviceBytes(pages));
    Block pinned;
    try {
      pinned = allocator.permanent(Space.PINNED, count * FaultRecord.byteSize(pages));
    } catch (RuntimeException e) {
      allocator.free(device);
      throw e;
    }
    allocator.keep(device);
    for (int index = 1; index < count; index++) {
      takeBack(new Ledger(this, pages, device, pinned, index));
    }
    return new Ledger(this, pages, device, pinned, 0);
  }

  private synchronized @Nullable Ledger poll(int pages) {
    return idle(pages).poll();
  }

  synchronized void takeBack(Ledger ledger) {
    idle(ledger.pages()).push(ledger);
  }

  private Deque<Ledger> idle(int pages) {
    return idleByPages.computeIfAbsent(pages, _ -> new ArrayDeque<>());
  }
}
