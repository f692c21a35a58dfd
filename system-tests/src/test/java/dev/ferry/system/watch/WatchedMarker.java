package dev.ferry.system.watch;

import dev.ferry.spi.Marker;
import dev.ferry.spi.TimedMarker;

/** A marker that tells its queue's progress what Ferry has learnt from it. */
final class WatchedMarker extends Handle implements TimedMarker {
  final Marker real;
  private final Progress queue;
  private final long commands;

  WatchedMarker(WatchedDriver driver, Marker real, Progress queue) {
    super(driver.watch, Call.CLOSE_MARKER, driver);
    this.real = real;
    this.queue = queue;
    commands = queue.given();
  }

  @Override
  public boolean isDone() {
    enter(Call.IS_DONE);
    boolean done = real.isDone();
    if (done) {
      queue.finishThrough(commands);
    }
    return done;
  }

  @Override
  public void await() {
    watch.require(!Thread.currentThread().isVirtual(), "a virtual thread makes no native wait");
    enter(Call.AWAIT);
    real.await();
    queue.finishThrough(commands);
  }

  @Override
  public long nanosSince(TimedMarker other) {
    WatchedMarker earlier = (WatchedMarker) other;
    earlier.checkOpen();
    enter(Call.NANOS_SINCE);
    return ((TimedMarker) real).nanosSince((TimedMarker) earlier.real);
  }

  @Override
  void release() {
    watch.require(queue.hasFinished(commands), "a marker is closed when it is done");
    real.close();
  }
}
