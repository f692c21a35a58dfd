package dev.ferry.runtime.profile;

import static java.util.Objects.requireNonNull;

import dev.ferry.Profile;
import dev.ferry.runtime.order.Callbacks;
import dev.ferry.runtime.order.Fence;
import dev.ferry.runtime.order.Timeline;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** An open or closed profile. Operations tell it their host times, or the fences around them. */
public final class Recorder implements Profile {
  private static final int MAX_SPANS = 100_000;

  /** How many other streams an operation looks at, in case they have gone quiet. */
  private static final int GLANCES = 2;

  private record Pending(Span.Subject subject, Fence start, Fence end) {}

  private final String device;
  private final Consumer<Recorder> onClose;
  private final long originNanos = System.nanoTime();
  private final long fenceToHostNanos;

  /** By stream. Each stream bounds its own work in flight, so none has to wait for another here. */
  private final LinkedHashMap<Long, ArrayDeque<Pending>> pending = new LinkedHashMap<>();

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
  public synchronized void addQueued(
      Timeline stream, Activity activity, String name, long bytes, Fence start, Fence end) {
    ArrayDeque<Pending> own = pending.computeIfAbsent(stream.id(), _ -> new ArrayDeque<>(2));
    own.add(new Pending(subject(stream, activity, name, bytes), start, end));
    collectAndRotate(stream.id(), own);
    for (int i = Math.min(GLANCES, pending.size() - 1); i > 0; i--) {
      Map.Entry<Long, ArrayDeque<Pending>> other = pending.firstEntry();
      collectAndRotate(other.getKey(), other.getValue());
    }
  }

  private void collectAndRotate(long streamId, ArrayDeque<Pending> operations) {
    if (collect(operations)) {
      pending.remove(streamId);
    } else {
      pending.putLast(streamId, operations);
    }
  }

  private static Span.Subject subject(Timeline stream, Activity activity, String name, long bytes) {
    return new Span.Subject(stream.id(), stream.name(), activity, name, bytes);
  }

  /** Turns one stream's finished operations into spans, and returns whether that was all. */
  private boolean collect(ArrayDeque<Pending> operations) {
    while (!operations.isEmpty() && operations.getFirst().end().isDone()) {
      Pending done = operations.removeFirst();
      add(
          new Span(
              done.subject(),
              done.start().nanos() + fenceToHostNanos,
              done.end().nanos() + fenceToHostNanos));
    }
    return operations.isEmpty();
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
      unfinished = pending.values().stream().map(ArrayDeque::getLast).toList();
    }
    unfinished.forEach(operation -> operation.end().await());
    synchronized (this) {
      pending.values().removeIf(this::collect);
    }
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
