package dev.ferry.tck.probe;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import java.util.Collections;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What Ferry has asked of one driver, and each way in which it broke the SPI's promises. */
final class Ledger {
  private final Multiset<Call> calls = ConcurrentHashMultiset.create();
  private final Set<Object> open = ConcurrentHashMap.newKeySet();
  private final AtomicReference<@Nullable IllegalStateException> breach = new AtomicReference<>();

  void count(Call call) {
    calls.add(call);
  }

  int calls(Call call) {
    return calls.count(call);
  }

  <R> R opened(R object) {
    open.add(object);
    return object;
  }

  void checkOpen(Object object) {
    require(open.contains(object), () -> "it used " + object + " after closing it");
  }

  void closed(Object object) {
    require(open.remove(object), () -> "it closed " + object + " twice");
  }

  Set<Object> open() {
    return Collections.unmodifiableSet(open);
  }

  /** Keeps an illegal request from the real driver, which it might crash. */
  void require(boolean legal, Supplier<String> deed) {
    if (!legal) {
      IllegalStateException failure =
          new IllegalStateException("Ferry's runtime is at fault, not the driver: " + deed.get());
      breach.compareAndSet(null, failure);
      throw failure;
    }
  }

  /** Throws the first breach again, since the runtime may have swallowed it. */
  void verify() {
    IllegalStateException first = breach.get();
    if (first != null) {
      throw first;
    }
  }
}
