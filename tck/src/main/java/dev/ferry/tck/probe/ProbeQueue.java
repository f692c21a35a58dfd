package dev.ferry.tck.probe;

import dev.ferry.DeviceException;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.CompiledKernel;
import dev.ferry.spi.Graph;
import dev.ferry.spi.GraphNode;
import dev.ferry.spi.KernelArgument;
import dev.ferry.spi.Marker;
import dev.ferry.spi.Memory;
import dev.ferry.spi.Region;
import dev.ferry.spi.TimedMarker;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A queue that checks each request before the real one gets it, now or from the backlog. */
final class ProbeQueue extends Handle implements CommandQueue {
  private final Probe probe;
  private final Backlog backlog;
  private final CommandQueue real;
  private final LateRegions late;
  private final String name;
  private final Progress progress = new Progress();
  private final AtomicBoolean isInCall = new AtomicBoolean();
  private volatile @Nullable RuntimeException failure;

  ProbeQueue(Probe probe, CommandQueue real, String name) {
    super(probe.watch, Call.CLOSE_QUEUE);
    this.probe = probe;
    this.real = real;
    this.name = name;
    backlog = probe.backlog();
    late = new LateRegions(probe.real(), real);
  }

  @Override
  Probe probe() {
    return probe;
  }

  String name() {
    return name;
  }

  Progress progress() {
    return progress;
  }

  boolean mayTake(Call call) {
    return late.mayTake(call);
  }

  /** Makes every later marker report {@code cause}. */
  void failWith(RuntimeException cause) {
    failure = cause;
  }

  /** Makes the commands that the real queue gets next start late. */
  void stall() {
    probe.stall(real);
  }

  @Override
  public void copy(
      Memory source, long sourceOffset, Memory target, long targetOffset, long byteSize) {
    ProbeMemory from = (ProbeMemory) source;
    ProbeMemory to = (ProbeMemory) target;
    requests().checkSides(from, to);
    watch.require(
        from != to || Math.abs(sourceOffset - targetOffset) >= byteSize,
        () ->
            "it copied %s bytes from %s to %s of %s"
                .formatted(byteSize, sourceOffset, targetOffset, source));
    Memory realFrom = from.unwrap(sourceOffset, byteSize);
    Memory realTo = to.unwrap(targetOffset, byteSize);
    command(
        Call.COPY,
        () -> real.copy(realFrom, sourceOffset, realTo, targetOffset, byteSize),
        from,
        to);
  }

  @Override
  public boolean tryCopy(Region source, Region target) {
    watch.require(source.rank() > 0, () -> "it offered the contiguous " + source + " to tryCopy");
    Requests requests = requests();
    GraphNode.Copy copy = requests.copy(source, target);
    return offer(
        Call.TRY_COPY,
        () -> real.tryCopy(copy.source(), copy.target()),
        () -> late.copy(copy.source(), copy.target()),
        requests.resources());
  }

  @Override
  public boolean tryFill(Region target, byte[] pattern) {
    Requests requests = requests();
    Region realTo = requests.fill(target, pattern);
    return offer(
        Call.TRY_FILL,
        () -> real.tryFill(realTo, pattern),
        () -> late.fill(realTo, pattern),
        requests.resources());
  }

  @Override
  public void launch(CompiledKernel kernel, long workItems, List<KernelArgument> arguments) {
    Requests requests = requests();
    GraphNode.Launch launch = requests.launch(new GraphNode.Launch(kernel, workItems, arguments));
    command(
        Call.LAUNCH,
        () -> real.launch(launch.kernel(), workItems, launch.arguments()),
        requests.resources());
  }

  @Override
  public void replay(Graph graph) {
    Graph own = ((ProbeGraph) graph).unwrap();
    command(Call.REPLAY, () -> real.replay(own), ((ProbeGraph) graph).used());
  }

  @Override
  public void run(Runnable task) {
    command(Call.RUN, () -> real.run(task));
  }

  @Override
  public Marker record() {
    return alone(
        Call.RECORD,
        () -> {
          ProbeMarker marker = new ProbeMarker(this);
          backlog.submit(this, null, () -> issue(marker));
          return marker;
        });
  }

  /** A marker that the real queue refuses reports that as a failure of queued work. */
  private void issue(ProbeMarker marker) {
    try {
      marker.issue(probe.ask(real::record), failure);
    } catch (RuntimeException e) {
      marker.issue(null, e);
    }
  }

  @Override
  public Optional<TimedMarker> tryRecordTimed() {
    return alone(
            Call.RECORD_TIMED,
            () -> backlog.attempt(this, real::tryRecordTimed, Optional::<TimedMarker>empty))
        .map(
            timed -> {
              ProbeMarker marker = new ProbeMarker(this);
              marker.issue(timed, failure);
              return marker;
            });
  }

  @Override
  public void waitFor(Marker marker) {
    ProbeMarker awaited = (ProbeMarker) marker;
    awaited.checkOpen();
    watch.require(awaited.queue() != this, () -> "it made " + this + " wait for itself");
    alone(
        Call.WAIT_FOR,
        () -> {
          backlog.submit(this, awaited, () -> awaited.holdBack(real));
          return progress.add();
        });
  }

  @Override
  public void interop(Runnable action) {
    watch.require(
        !Thread.currentThread().isVirtual(), () -> "it ran an action on a virtual thread");
    alone(
        Call.INTEROP,
        () -> {
          backlog.flush(this);
          real.interop(action);
          return progress.add();
        });
    probe.takeNativeWork().forEach(work -> work.accept(this));
  }

  @Override
  public List<Object> nativeHandles() {
    checkOpen();
    return real.nativeHandles();
  }

  @Override
  void dispose() {
    watch.require(!isInCall.get(), () -> "it closed " + this + " during a call");
    boolean isIdle = progress.hasFinished(progress.given());
    backlog.flush(this);
    try (late;
        real) {
      if (!isIdle && (watch.hasFaulted() || !probe.hasFailed())) {
        // The real driver knows of no failure, so it may count on its work being done.
        try (Marker end = real.record()) {
          end.await();
        }
      }
    } finally {
      probe.ballast().unload(real);
      progress.finishThrough(progress.given());
    }
    watch.require(
        isIdle || probe.hasFailed(), () -> "it closed " + this + " before its work was done");
  }

  private Requests requests() {
    return new Requests(watch, new ArrayList<>());
  }

  private void command(Call call, Runnable work, Resource... used) {
    alone(
        call,
        () -> {
          Optional<DeviceException> faked = probe.takeQueuedFailure();
          backlog.submit(this, null, faked.isPresent() ? () -> failWith(faked.get()) : work);
          return noteUses(used);
        });
  }

  /** A queue that is kept back must answer before the real one has been asked. */
  private boolean offer(Call call, Supplier<Boolean> now, Runnable later, Resource... used) {
    Supplier<Boolean> promise =
        () -> {
          if (late.mayTake(call)) {
            backlog.submit(this, null, later);
          }
          return late.mayTake(call);
        };
    return alone(
        call,
        () -> {
          boolean taken = backlog.attempt(this, now, promise);
          if (taken) {
            probe.takeQueuedFailure().ifPresent(this::failWith);
            noteUses(used);
          }
          return taken;
        });
  }

  private long noteUses(Resource[] used) {
    long number = progress.add();
    for (Resource resource : used) {
      resource.noteUse(progress, number);
    }
    return number;
  }

  private <R> R alone(Call call, Supplier<R> work) {
    watch.require(!isInCall.getAndSet(true), () -> "two threads called " + this + " at once");
    try {
      enter(call);
      return probe.ask(work);
    } finally {
      isInCall.set(false);
    }
  }

  @Override
  public String toString() {
    return "queue '" + name + "'";
  }
}
