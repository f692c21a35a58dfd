package dev.ferry.backend.cpu;

import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.Marker;
import dev.ferry.spi.Memory;
import dev.ferry.spi.TimedMarker;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A linked list of commands, to which the caller adds while a borrowed thread works through it. A
 * queue that is empty, or waits for another, holds no thread.
 */
final class CpuQueue implements CommandQueue {
  /** On an idle queue, making a copy this small costs less than handing it to another thread. */
  private static final long COPY_AT_ONCE_BYTES = 32 << 10;

  /** How long a thread looks for more work. A burst of commands then costs one wake-up. */
  private static final long LINGER_NANOS = 20_000;

  private final AtomicReference<@Nullable Throwable> failure;
  private final AtomicBoolean draining = new AtomicBoolean();
  private final QueueThread thread = new QueueThread(this::drain);

  /** The last command added. Only the caller uses it. */
  private Command added = new Task(() -> {});

  /** The last command finished. Only the thread that set {@link #draining} changes it. */
  private volatile Command finished = added;

  CpuQueue(AtomicReference<@Nullable Throwable> failure) {
    this.failure = failure;
  }

  @Override
  public void copy(
      Memory source, long sourceOffset, Memory target, long targetOffset, long byteSize) {
    MemorySegment from = ((CpuMemory) source).bytes;
    MemorySegment to = ((CpuMemory) target).bytes;
    if (byteSize <= COPY_AT_ONCE_BYTES && isIdle() && failure.get() == null) {
      MemorySegment.copy(from, sourceOffset, to, targetOffset, byteSize);
    } else {
      add(new Copy(from, sourceOffset, to, targetOffset, byteSize));
    }
  }

  @Override
  public void run(Runnable task) {
    add(new Task(task));
  }

  @Override
  public CpuMarker record() {
    CpuMarker marker = new CpuMarker();
    if (isIdle()) {
      marker.reach(failure.get());
    } else {
      add(new Signal(marker));
    }
    return marker;
  }

  @Override
  public Optional<TimedMarker> tryRecordTimed() {
    return Optional.of(record());
  }

  @Override
  public void waitFor(Marker marker) {
    CpuMarker awaited = (CpuMarker) marker;
    if (!awaited.isReached()) {
      add(new Wait(awaited));
    }
  }

  @Override
  public List<Object> nativeHandles() {
    return CpuDriver.NO_HANDLE;
  }

  @Override
  public void close() {
    record().awaitReached();
  }

  private boolean isIdle() {
    return finished == added;
  }

  private void add(Command command) {
    added.next = command;
    added = command;
    if (!draining.get() && draining.compareAndSet(false, true)) {
      startDraining();
    }
  }

  private void startDraining() {
    try {
      thread.start();
    } catch (OutOfMemoryError noMoreThreads) {
      // With a failure set, draining runs no work, and only lets the markers throw.
      failure.compareAndSet(null, noMoreThreads);
      drain();
    }
  }

  private void drain() {
    Command last = finished;
    while (true) {
      Command command = linger(last);
      if (command == null) {
        draining.set(false);
        // Another thread may have drained on from here, and unlinked what it finished.
        if (finished.next == null || !draining.compareAndSet(false, true)) {
          return;
        }
        last = finished;
      } else if (command instanceof Wait wait && !wait.marker.isReached()) {
        wait.marker.whenReached(this::startDraining);
        return;
      } else {
        execute(command);
        // A dead command in the old generation would keep all that follow it alive.
        last.next = null;
        last = command;
      }
    }
  }

  private static @Nullable Command linger(Command last) {
    if (last.next == null) {
      long start = System.nanoTime();
      while (last.next == null && System.nanoTime() - start < LINGER_NANOS) {
        Thread.onSpinWait();
      }
    }
    return last.next;
  }

  private void execute(Command command) {
    try {
      if (failure.get() == null) {
        command.work();
      }
    } catch (Throwable thrown) {
      failure.compareAndSet(null, thrown);
    }
    if (command instanceof Signal signal) {
      signal.marker.reach(failure.get());
    }
    finished = command;
  }

  private abstract static class Command {
    volatile @Nullable Command next;

    void work() {}
  }

  private static final class Copy extends Command {
    private final MemorySegment source;
    private final long sourceOffset;
    private final MemorySegment target;
    private final long targetOffset;
    private final long byteSize;

    Copy(
        MemorySegment source,
        long sourceOffset,
        MemorySegment target,
        long targetOffset,
        long byteSize) {
      this.source = source;
      this.sourceOffset = sourceOffset;
      this.target = target;
      this.targetOffset = targetOffset;
      this.byteSize = byteSize;
    }

    @Override
    void work() {
      MemorySegment.copy(source, sourceOffset, target, targetOffset, byteSize);
    }
  }

  private static final class Task extends Command {
    private Runnable task;

    Task(Runnable task) {
      this.task = task;
    }

    @Override
    void work() {
      // The queue keeps its last command, which must not keep the application's classes.
      Runnable code = task;
      task = () -> {};
      code.run();
    }
  }

  private static final class Signal extends Command {
    final CpuMarker marker;

    Signal(CpuMarker marker) {
      this.marker = marker;
    }
  }

  private static final class Wait extends Command {
    final CpuMarker marker;

    Wait(CpuMarker marker) {
      this.marker = marker;
    }
  }
}
