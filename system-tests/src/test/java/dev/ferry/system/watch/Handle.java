package dev.ferry.system.watch;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** An object of a watched driver, which must be closed once and not used afterwards. */
abstract class Handle {
  final Watch watch;
  private final Call closing;
  private final @Nullable Handle owner;
  private final AtomicInteger children = new AtomicInteger();
  private final AtomicBoolean closed = new AtomicBoolean();

  /** {@code owner} is the driver, which must outlive this object. */
  Handle(Watch watch, Call closing, @Nullable Handle owner) {
    this.watch = watch;
    this.closing = closing;
    this.owner = owner;
    if (owner != null) {
      owner.children.incrementAndGet();
    }
    watch.open().add(this);
  }

  /** Checks that nothing needs the real object any more, and closes it. */
  abstract void release();

  final void checkOpen() {
    watch.require(!closed.get(), "a closed object is not used");
  }

  final void enter(Call call) {
    checkOpen();
    watch.enter(call);
  }

  /** A fault here comes after the real close, so that a leak can only be Ferry's. */
  public final void close() {
    watch.require(!closed.getAndSet(true), "each object is closed once");
    watch.require(children.get() == 0, "a driver is closed after all that it made");
    release();
    if (owner != null) {
      owner.children.decrementAndGet();
    }
    watch.open().remove(this);
    watch.enter(closing);
  }

  @Override
  public final String toString() {
    return getClass().getSimpleName();
  }
}
