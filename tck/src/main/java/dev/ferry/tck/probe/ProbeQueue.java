package dev.ferry.tck.probe;

import dev.ferry.DeviceException;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.CompiledKernel;
import dev.ferry.spi.KernelArgument;
import dev.ferry.spi.Marker;
import dev.ferry.spi.Memory;
import dev.ferry.spi.Region;
import dev.ferry.spi.TimedMarker;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A queue that checks each request before the real one gets it, now or from the backlog. */
final class ProbeQueue implements CommandQueue {
  private final Probe probe;
  private final Ledger ledger;
  private final Backlog backlog;
  private final CommandQueue real;
  private final String name;
  private final AtomicBoolean isInCall = new AtomicBoolean();
  private volatile @Nullable RuntimeException failure;

  ProbeQueue(Probe probe, CommandQueue real, String name) {
    this.probe = probe;
    this.real = real;
    this.name = name;
    ledger = probe.ledger();
    backlog = probe.backlog();
  }

  String name() {
    return name;
  }

  /** Makes every later marker report {@code cause}. */
  void failWith(RuntimeException cause) {
    failure = cause;
  }

  @Override
  public void copy(
      Memory source, long sourceOffset, Memory target, long targetOffset, long byteSize) {
    checkSides(source, target);
    ledger.require(byteSize > 0, () -> "it copied " + byteSize + " bytes");
    ledger.require(
        source != target || Math.abs(sourceOffset - targetOffset) >= byteSize,
        () ->
            "it copied %s bytes from %s to %s of %s"
                .formatted(byteSize, sourceOffset, targetOffset, source));
    command(
        () ->
            real.copy(
                ProbeMemory.unwrap(source, sourceOffset, byteSize),
                sourceOffset,
                ProbeMemory.unwrap(target, targetOffset, byteSize),
                targetOffset,
                byteSize));
  }

  @Override
  public boolean tryCopy(Region source, Region target) {
    checkSides(source.memory(), target.memory());
    boolean legal =
        source.rank() > 0
            && source.rank() == target.rank()
            && source.runBytes() == target.runBytes();
    for (int axis = 0; legal && axis < target.rank(); axis++) {
      legal =
          source.extent(axis) == target.extent(axis)
              && (axis == 0 || target.byteStride(axis - 1) > target.byteStride(axis));
    }
    ledger.require(legal, () -> "it copied " + source + " to " + target);
    return attempt(() -> real.tryCopy(ProbeMemory.unwrap(source), ProbeMemory.unwrap(target)));
  }

  @Override
  public boolean tryFill(Region target, byte[] pattern) {
    ledger.require(
        !ProbeMemory.isPinned(target.memory()) && target.alignment() % pattern.length == 0,
        () ->
            "it filled %s of %s with %s bytes".formatted(target, target.memory(), pattern.length));
    return attempt(() -> real.tryFill(ProbeMemory.unwrap(target), pattern));
  }

  @Override
  public void launch(CompiledKernel kernel, long workItems, List<KernelArgument> arguments) {
    ledger.require(workItems > 0, () -> "it launched " + workItems + " items");
    List<KernelArgument> given = List.copyOf(arguments);
    command(
        () ->
            real.launch(
                probe.unwrap(kernel), workItems, given.stream().map(ProbeQueue::unwrap).toList()));
  }

  private static KernelArgument unwrap(KernelArgument argument) {
    return argument instanceof KernelArgument.Array array
        ? new KernelArgument.Array(
            ProbeMemory.unwrap(array.memory(), array.byteOffset(), 0), array.byteOffset())
        : argument;
  }

  @Override
  public void run(Runnable task) {
    command(() -> real.run(task));
  }

  @Override
  public Marker record() {
    probe.note(Call.RECORD);
    ProbeMarker marker = new ProbeMarker(probe, this);
    submit(
        null,
        () -> {
          try {
            marker.issue(real.record(), failure);
          } catch (RuntimeException e) {
            marker.issue(null, e);
            throw e;
          }
        });
    return ledger.opened(marker);
  }

  @Override
  public Optional<TimedMarker> tryRecordTimed() {
    return call(() -> backlog.attempt(this, real::tryRecordTimed, Optional.<TimedMarker>empty()))
        .map(
            timed -> {
              ledger.count(Call.RECORD);
              ProbeMarker marker = ledger.opened(new ProbeMarker(probe, this));
              marker.issue(timed, failure);
              return marker;
            });
  }

  @Override
  public void waitFor(Marker marker) {
    probe.note(Call.WAIT_FOR);
    ProbeMarker awaited = (ProbeMarker) marker;
    ledger.checkOpen(awaited);
    ledger.require(awaited.queue() != this, () -> "it made " + this + " wait for itself");
    submit(awaited, () -> awaited.holdBack(real));
  }

  @Override
  public void interop(Runnable action) {
    backlog.flush(this);
    real.interop(action);
    probe.takeNativeWork().forEach(work -> work.accept(this));
  }

  @Override
  public List<Object> nativeHandles() {
    return real.nativeHandles();
  }

  @Override
  public void close() {
    ledger.closed(this);
    boolean hadWork = backlog.flush(this);
    if (probe.hasFaked() || hadWork) {
      // The real driver knows of no failure, so it may count on its work being done.
      try (Marker end = real.record()) {
        end.await();
      }
    }
    real.close();
    ledger.require(
        !hadWork || probe.hasFaked(), () -> "it closed " + this + " before its work was done");
  }

  private void checkSides(Memory source, Memory target) {
    ledger.require(
        !ProbeMemory.isPinned(source) || !ProbeMemory.isPinned(target),
        () -> "it asked for a copy from pinned to pinned memory");
  }

  private void command(Runnable work) {
    probe.note(Call.COMMAND);
    Optional<DeviceException> faked = probe.takeQueuedFailure();
    submit(null, faked.isPresent() ? () -> failWith(faked.get()) : work);
  }

  private boolean attempt(Supplier<Boolean> work) {
    boolean accepted = call(() -> backlog.attempt(this, work, false));
    if (accepted) {
      probe.note(Call.COMMAND);
      probe.takeQueuedFailure().ifPresent(this::failWith);
    }
    return accepted;
  }

  private void submit(@Nullable ProbeMarker after, Runnable work) {
    call(
        () -> {
          backlog.submit(this, after, work);
          return true;
        });
  }

  private <R> R call(Supplier<R> work) {
    ledger.checkOpen(this);
    ledger.require(!isInCall.getAndSet(true), () -> "two threads called " + this + " at once");
    try {
      return work.get();
    } finally {
      isInCall.set(false);
    }
  }

  @Override
  public String toString() {
    return "queue '" + name + "'";
  }
}
