package dev.ferry.system.watch;

import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.CompiledKernel;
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

/** A queue that passes on only legal commands, from one thread at a time. */
final class WatchedQueue extends Handle implements CommandQueue {
  private final WatchedDriver driver;
  private final CommandQueue real;
  private final Progress progress = new Progress();
  private final AtomicBoolean inCall = new AtomicBoolean();

  WatchedQueue(WatchedDriver driver, CommandQueue real) {
    super(driver.watch, Call.CLOSE_QUEUE, driver);
    this.driver = driver;
    this.real = real;
  }

  @Override
  public void copy(Memory source, long sourceOffset, Memory target, long targetOffset, long size) {
    WatchedMemory from = (WatchedMemory) source;
    WatchedMemory to = (WatchedMemory) target;
    from.checkRange(sourceOffset, size);
    to.checkRange(targetOffset, size);
    watch.require(!from.isPinned() || !to.isPinned(), "a copy has device memory on one side");
    watch.require(
        from != to || Math.abs(sourceOffset - targetOffset) >= size, "a copy does not overlap");
    command(
        Call.COPY, () -> real.copy(from.real, sourceOffset, to.real, targetOffset, size), from, to);
  }

  @Override
  public boolean tryCopy(Region source, Region target) {
    Region from = unwrap(source);
    Region to = unwrap(target);
    return driver.disguise == Disguise.NONE
        && offer(Call.TRY_COPY, () -> real.tryCopy(from, to), source.memory(), target.memory());
  }

  @Override
  public boolean tryFill(Region target, byte[] pattern) {
    Region to = unwrap(target);
    watch.require(to.alignment() % pattern.length == 0, "a pattern divides its region's alignment");
    return driver.disguise == Disguise.NONE
        && offer(Call.TRY_FILL, () -> real.tryFill(to, pattern), target.memory());
  }

  private Region unwrap(Region region) {
    long span = region.runBytes();
    for (int axis = 0; axis < region.rank(); axis++) {
      watch.require(
          region.extent(axis) > 1 && region.byteStride(axis) > 0, "each axis of a region moves on");
      span += (region.extent(axis) - 1) * region.byteStride(axis);
    }
    WatchedMemory memory = (WatchedMemory) region.memory();
    memory.checkRange(region.byteOffset(), span);
    return region.withMemory(memory.real);
  }

  @Override
  public void launch(CompiledKernel kernel, long workItems, List<KernelArgument> arguments) {
    watch.require(workItems > 0, "a launch has work items");
    List<KernelArgument> unwrapped = new ArrayList<>();
    List<Memory> used = new ArrayList<>();
    for (KernelArgument argument : arguments) {
      if (argument instanceof KernelArgument.Array array) {
        WatchedMemory memory = (WatchedMemory) array.memory();
        memory.checkRange(array.byteOffset(), 1);
        used.add(memory);
        unwrapped.add(new KernelArgument.Array(memory.real, array.byteOffset()));
      } else {
        unwrapped.add(argument);
      }
    }
    CompiledKernel code = ((WatchedDriver.WatchedKernel) kernel).real();
    command(
        Call.LAUNCH, () -> real.launch(code, workItems, unwrapped), used.toArray(Memory[]::new));
  }

  @Override
  public void run(Runnable task) {
    command(Call.RUN, () -> real.run(task));
  }

  @Override
  public void interop(Runnable action) {
    watch.require(!Thread.currentThread().isVirtual(), "an action has a platform thread");
    command(Call.INTEROP, () -> real.interop(action));
  }

  @Override
  public void waitFor(Marker marker) {
    WatchedMarker awaited = (WatchedMarker) marker;
    awaited.checkOpen();
    command(Call.WAIT_FOR, () -> real.waitFor(awaited.real));
  }

  @Override
  public Marker record() {
    return alone(Call.RECORD, () -> new WatchedMarker(driver, real.record(), progress));
  }

  @Override
  public Optional<TimedMarker> tryRecordTimed() {
    return driver.disguise == Disguise.NONE
        ? alone(Call.RECORD_TIMED, real::tryRecordTimed)
            .map(marker -> new WatchedMarker(driver, marker, progress))
        : Optional.empty();
  }

  @Override
  public List<Object> nativeHandles() {
    checkOpen();
    return real.nativeHandles();
  }

  private void command(Call call, Runnable command, Memory... used) {
    offer(
        call,
        () -> {
          command.run();
          return true;
        },
        used);
  }

  private boolean offer(Call call, Supplier<Boolean> command, Memory... used) {
    boolean taken = alone(call, command);
    if (taken) {
      long number = progress.add();
      for (Memory memory : used) {
        ((WatchedMemory) memory).noteUse(progress, number);
      }
    }
    return taken;
  }

  private <R> R alone(Call call, Supplier<R> body) {
    watch.require(!inCall.getAndSet(true), "a queue has one caller at a time");
    try {
      enter(call);
      return body.get();
    } finally {
      inCall.set(false);
    }
  }

  @Override
  void release() {
    watch.require(!inCall.get(), "a queue has one caller at a time");
    watch.require(
        progress.hasFinished(progress.given()) || watch.hasFaulted(),
        "a queue is closed when its work is done");
    // The fault was not the real driver's, which therefore expects its work to be done.
    if (!progress.hasFinished(progress.given())) {
      try (Marker last = real.record()) {
        last.await();
      }
    }
    real.close();
    progress.finishThrough(progress.given());
  }
}
