package dev.ferry.tck.probe;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.ferry.DeviceInfo;
import dev.ferry.spi.Driver;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What some {@link Probe}s were asked, what they still hold, and which call is to fail. */
public final class Watch {
  private final Map<Call, AtomicLong> calls =
      Maps.immutableEnumMap(Maps.asMap(EnumSet.allOf(Call.class), _ -> new AtomicLong()));
  private final Set<Handle> open = ConcurrentHashMap.newKeySet();
  private final AtomicReference<@Nullable AssertionError> breach = new AtomicReference<>();
  private volatile @Nullable Fault fault;
  private volatile boolean faulted;

  /** Returns a probe around the driver that {@code real} opens, which {@code info} describes. */
  public Probe open(Supplier<Driver> real, DeviceInfo info) {
    enter(Call.OPEN);
    return new Probe(this, real.get(), info);
  }

  /** Sets the fault to come, or with null lifts it. */
  public void inject(@Nullable Fault fault) {
    this.fault = fault;
  }

  /** Returns whether a failure has been made up, of which no real driver knows. */
  public boolean hasFaulted() {
    return faulted;
  }

  /** Returns the number of calls of these kinds so far. */
  public long count(Set<Call> kinds) {
    return kinds.stream().mapToLong(call -> counter(call).get()).sum();
  }

  /** Returns the number of drivers, allocations, queues, markers and kernels that are open. */
  public int openObjects() {
    return open.size();
  }

  /** Throws if Ferry broke a promise of the SPI, since it may have swallowed the first throw. */
  public void assertNoBreach() {
    AssertionError first = breach.get();
    if (first != null) {
      throw first;
    }
  }

  /** Throws if Ferry broke a promise of the SPI, or left something open. */
  public void assertClean() {
    assertNoBreach();
    if (!open.isEmpty()) {
      throw new AssertionError("Ferry left open: " + open);
    }
  }

  void enter(Call call) {
    long number = counter(call).incrementAndGet();
    Fault due = fault;
    if (due != null && due.call() == call && due.first() <= number && number <= due.last()) {
      noteFault();
      throw due.thrown();
    }
  }

  private AtomicLong counter(Call call) {
    return requireNonNull(calls.get(call));
  }

  void noteFault() {
    faulted = true;
  }

  /** Keeps an illegal request from the real driver, which it might crash. */
  void require(boolean legal, Supplier<String> deed) {
    if (!legal) {
      AssertionError failure =
          new AssertionError("Ferry is at fault, not the driver: " + deed.get());
      breach.compareAndSet(null, failure);
      throw failure;
    }
  }

  Set<Handle> handles() {
    return open;
  }
}
