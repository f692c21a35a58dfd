package dev.ferry.runtime.profile;

import static java.util.Objects.requireNonNull;

import dev.ferry.Profile;
import dev.ferry.runtime.order.Callbacks;
import dev.ferry.runtime.order.Fence;
import dev.ferry.runtime.order.Timeline;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.List;
import java.util.function.Consumer;

/** An open or closed profile. Operations tell it their host times, or the fences around them. */
public final class Recorder implements Profile {
  private static final int MAX_SPANS = 100_000;
  private static final int MAX_PENDING = 20_000;

  private record Pending(Span.Subject subject, Fence start, Fence end) {}

  private final String device;
  private final Consumer<Recorder> onClose;
  private final long originNanos = System.nanoTime();
  private final long fenceToHostNanos;
  private final ArrayDeque<Pending> pending = new ArrayDeque<>();
  private final ArrayDeque<Span> spans = new ArrayDeque<>();
  private final Totals totals = new Totals();

  /** Starts a profile. A timed fence that has only just been reached ties the clocks together. */
  public Recorder(String device, Fence justReached, Consumer<Recorder> onClose) {
    this.device = device;
    this.onClose = onClose;
    fenceToHostNanos = originNanos - justReached.nanos();
  }

  /** Adds an operation that the caller has just finished on its own thread. */
  public synchronized void addFinished(
      Timeline stream, Activity activity, String name, long bytes, long startNanos) {
    add(new Span(subject(stream, activity, name, bytes), startNanos, System.nanoTime()));
  }

  /** Adds an operation whose commands lie between two timed fences. */
  public void addQueued(
      Timeline stream, Activity activity, String name, long bytes, Fence start, Fence end) {
    Pending overdue;
    synchronized (this) {
      pending.add(new Pending(subject(stream, activity, name, bytes), start, end));
      overdue = pending.size() > MAX_PENDING ? pending.peek() : null;
    }
    if (overdue != null) {
      overdue.end().await();
    }
    collect();
  }

  private static Span.Subject subject(Timeline stream, Activity activity, String name, long bytes) {
    return new Span.Subject(stream.id(), stream.name(), activity, name, bytes);
  }

  private synchronized void collect() {
    while (!pending.isEmpty() && pending.getFirst().end().isDone()) {
      Pending done = pending.removeFirst();
      add(
          new Span(
              done.subject(),
              done.start().nanos() + fenceToHostNanos,
              done.end().nanos() + fenceToHostNanos));
    }
  }

  private void add(Span span) {
    totals.add(span);
    if (spans.size() == MAX_SPANS) {
      spans.removeFirst();
    }
    spans.add(span);
  }

  private void awaitRecorded() {
    Callbacks.checkOutside();
    List<Pending> unfinished;
    synchronized (this) {
      unfinished = List.copyOf(pending);
    }
    unfinished.forEach(operation -> operation.end().await());
    collect();
  }

  @Override
  public List<Entry> entries() {
    awaitRecorded();
    synchronized (this) {
      return totals.entries();
    }
  }

  @Override
  public String table() {
    return Totals.table(entries());
  }

  @Override
  public void writeTrace(Path file) throws IOException {
    requireNonNull(file, "file");
    awaitRecorded();
    List<Span> finished;
    synchronized (this) {
      finished = List.copyOf(spans);
    }
    ChromeTrace.write(file, device, originNanos, finished);
  }

  @Override
  public void close() {
    onClose.accept(this);
  }
}
