package dev.ferry.tck.toy;

import dev.ferry.spi.TimedMarker;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** A correct marker, whose clock is the host's. */
public class ToyMarker implements TimedMarker {
  /** Ferry polls in passing too, and that should leave the work undone. */
  private static final int POLLS_OF_A_WAIT = 16;

  private final ToyQueue queue;
  private final long position;
  private final AtomicLong time;
  private final AtomicInteger polls = new AtomicInteger();

  public ToyMarker(ToyQueue queue, long position) {
    this.queue = queue;
    this.position = position;
    time = queue.timeAt(position);
  }

  /** Returns when the queue reached this marker. */
  protected long nanos() {
    return time.get();
  }

  /** Runs the commands before this marker, and throws if one fails. */
  protected final void reach() {
    queue.runUpTo(position);
    queue.hasFinished(position);
  }

  @Override
  public boolean isDone() {
    if (polls.incrementAndGet() >= POLLS_OF_A_WAIT) {
      reach();
    }
    return queue.hasFinished(position);
  }

  @Override
  public void await() {
    reach();
  }

  @Override
  public long nanosSince(TimedMarker other) {
    return nanos() - ((ToyMarker) other).nanos();
  }

  @Override
  public void close() {}
}
