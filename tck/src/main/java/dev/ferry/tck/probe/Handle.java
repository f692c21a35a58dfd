package dev.ferry.tck.probe;

import java.util.concurrent.atomic.AtomicBoolean;

/** A probe or one of its objects, which must be closed once and not used afterwards. */
abstract class Handle {
  final Watch watch;
  private final Call closing;
  private final AtomicBoolean closed = new AtomicBoolean();

  Handle(Watch watch, Call closing) {
    this.watch = watch;
    this.closing = closing;
    watch.handles().add(this);
  }

  /** Returns the probe that this is, or that made this. */
  abstract Probe probe();

  /** Checks that nothing needs the real object any more, and closes it. */
  abstract void dispose();

  /** Returns whether closing has begun. */
  public final boolean isClosed() {
    return closed.get();
  }

  final void checkOpen() {
    watch.require(!closed.get(), () -> "it used " + this + " after closing it");
  }

  final void enter(Call call) {
    checkOpen();
    watch.enter(call);
  }

  /** A fault here comes after the real close, so that a leak can only be Ferry's. */
  public final void close() {
    watch.require(!closed.getAndSet(true), () -> "it closed " + this + " twice");
    try {
      dispose();
    } finally {
      watch.handles().remove(this);
    }
    watch.enter(closing);
  }
}
