package dev.ferry.tck.toy;

import dev.ferry.DeviceException;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.Marker;
import dev.ferry.spi.Memory;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * A correct queue with no optional method. Nothing runs until a marker is waited for, so a fault of
 * order shows every time, on a machine of any speed.
 */
public class ToyQueue implements CommandQueue {
  protected final ToyDriver driver;
  protected final Deque<Runnable> pending = new ArrayDeque<>();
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

  /** Runs commands until {@code count} have run. */
  protected final void runUpTo(long count) {
    synchronized (driver) {
      for (; finished < count; finished++) {
        Runnable command = next();
        try {
          if (failure == null) {
            command.run();
          }
        } catch (RuntimeException e) {
          failure = new DeviceException("A command of the toy failed: " + e, e);
        }
      }
    }
  }
}
