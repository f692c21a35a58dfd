package dev.ferry.tck.toy;

import dev.ferry.DeviceException;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.Marker;
import dev.ferry.spi.Memory;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A correct queue with no optional method. Nothing runs until a marker is waited for, so a fault of
 * order shows every time, on a machine of any speed.
 */
public class ToyQueue implements CommandQueue {
  protected final ToyDriver driver;
  protected final Deque<Runnable> pending = new ArrayDeque<>();
  private final Deque<Map.Entry<Long, AtomicLong>> stamps = new ArrayDeque<>();
  private long submitted;
  private long finished;
  private @Nullable DeviceException failure;

  public ToyQueue(ToyDriver driver) {
    this.driver = driver;
  }

  @Override
  public void copy(
      Memory source, long sourceOffset, Memory target, long targetOffset, long byteSize) {
    submit(new Copy(source, sourceOffset, target, targetOffset, byteSize));
  }

  @Override
  public ToyMarker record() {
    return new ToyMarker(this, submitted());
  }

  @Override
  public void waitFor(Marker marker) {
    submit(((ToyMarker) marker)::reach);
  }

  @Override
  public void close() {}

  protected void submit(Runnable command) {
    synchronized (driver) {
      pending.add(command);
      submitted++;
    }
  }

  /** Removes the command that is to run next. */
  protected Runnable next() {
    return pending.removeFirst();
  }

  protected final long submitted() {
    synchronized (driver) {
      return submitted;
    }
  }

  /** Returns whether {@code count} commands have run, or throws if one has failed. */
  final boolean hasFinished(long count) {
    synchronized (driver) {
      if (failure != null) {
        throw failure;
      }
      return finished >= count;
    }
  }

  /** Returns what will hold the time at which {@code count} commands have run. */
  final AtomicLong timeAt(long count) {
    synchronized (driver) {
      AtomicLong time = new AtomicLong();
      stamps.add(Map.entry(count, time));
      stamp();
      return time;
    }
  }

  private void stamp() {
    while (!stamps.isEmpty() && stamps.element().getKey() <= finished) {
      stamps.remove().getValue().set(System.nanoTime());
    }
  }

  /** Runs commands until {@code count} have run. */
  protected final void runUpTo(long count) {
    synchronized (driver) {
      while (finished < count) {
        Runnable command = next();
        try {
          if (failure == null) {
            command.run();
          }
        } catch (RuntimeException | Error e) {
          failure = new DeviceException("A command of the toy failed: " + e, e);
        }
        finished++;
        stamp();
      }
    }
  }
}
