package dev.ferry.system.watch;

import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/** What the drivers of one watched backend were asked, and what they still hold. */
public final class Watch {
  private final AtomicLongArray calls = new AtomicLongArray(Call.values().length);
  private final Set<Handle> open = ConcurrentHashMap.newKeySet();
  private final Queue<AssertionError> breaches = new ConcurrentLinkedQueue<>();
  private volatile @Nullable Fault fault;
  private volatile boolean faulted;

  /** Sets the fault to come, or with null lifts it. */
  public void inject(@Nullable Fault fault) {
    this.fault = fault;
  }

  /** Returns whether a fault has been thrown. */
  public boolean hasFaulted() {
    return faulted;
  }

  /** Returns the number of calls of these kinds so far. */
  public long count(Set<Call> kinds) {
    return kinds.stream().mapToLong(call -> calls.get(call.ordinal())).sum();
  }

  /** Returns the number of drivers, allocations, queues, markers and kernels that are open. */
  public int openObjects() {
    return open.size();
  }

  /** Throws if Ferry broke a promise of the SPI, or left something open. */
  public void assertClean() {
    AssertionError breach = breaches.peek();
    if (breach != null) {
      throw breach;
    }
    if (!open.isEmpty()) {
      throw new AssertionError("Ferry left open: " + open);
    }
  }

  void enter(Call call) {
    long number = calls.incrementAndGet(call.ordinal());
    Fault due = fault;
    if (due != null && due.call() == call && due.first() <= number && number <= due.last()) {
      faulted = true;
      throw due.thrown();
    }
  }

  /** Keeps an illegal call from the real driver, and remembers it in case Ferry swallows it. */
  void require(boolean kept, String promise) {
    if (!kept) {
      AssertionError breach = new AssertionError("Ferry broke a promise to its driver: " + promise);
      breaches.add(breach);
      throw breach;
    }
  }

  Set<Handle> open() {
    return open;
  }
}
