package dev.ferry.tck.bare;

import static dev.ferry.Capability.KERNELS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.CompiledKernel;
import dev.ferry.spi.KernelArgument;
import dev.ferry.spi.Marker;
import dev.ferry.spi.Memory;
import dev.ferry.spi.Region;
import dev.ferry.spi.TimedMarker;
import dev.ferry.tck.rig.Kernels;
import dev.ferry.tck.rig.Script;
import dev.ferry.tck.rig.Span;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;

/** One of the driver's queues. Each command also takes effect in the shadows, at once. */
public final class BareQueue implements AutoCloseable {
  private final Bare bare;
  private final Caller caller;
  private final Script script;
  private final String name;
  private final CommandQueue queue;
  private boolean isIdle = true;

  BareQueue(Bare bare, String name, CommandQueue queue) {
    this.bare = bare;
    this.name = name;
    this.queue = queue;
    caller = bare.caller();
    script = bare.script();
  }

  /** Returns the queue itself, for calls that the shadows need not follow. */
  public CommandQueue raw() {
    isIdle = false;
    return queue;
  }

  /** Queues a copy of one run. */
  public void copy(Span<Block> source, Span<Block> target) {
    Block from = source.storage();
    Block to = target.storage();
    script.copy(
        () ->
            "%s.copy(%s, %s, %s, %s, %s);"
                .formatted(name, from, source.offset(), to, target.offset(), target.runBytes()),
        source,
        target);
    Block.modelCopy(source, target);
    caller.run(
        () ->
            raw()
                .copy(
                    from.memory(),
                    source.offset(),
                    to.memory(),
                    target.offset(),
                    target.runBytes()));
  }

  /** Notes that calls to {@link #raw} should have the effect of a copy. */
  public void expectCopy(Span<Block> source, Span<Block> target) {
    script.copy(
        () -> "// calls that should make %s a copy of %s".formatted(target, source),
        source,
        target);
    Block.modelCopy(source, target);
  }

  /** Offers a strided copy, and returns whether it was taken. */
  public boolean tryCopy(Span<Block> source, Span<Block> target) {
    boolean taken = caller.get(() -> raw().tryCopy(region(source), region(target)));
    if (taken) {
      script.copy(() -> "%s.tryCopy(%s, %s);".formatted(name, source, target), source, target);
      Block.modelCopy(source, target);
    } else {
      script.write(() -> "%s.tryCopy(%s, %s); // declined".formatted(name, source, target), target);
    }
    return taken;
  }

  /** Offers a fill, and returns whether it was taken. */
  public boolean tryFill(Span<Block> target, byte[] pattern) {
    byte[] given = pattern.clone();
    boolean taken = caller.get(() -> raw().tryFill(region(target), given));
    script.write(
        () ->
            "%s.tryFill(%s, hex(\"%s\"));%s"
                .formatted(
                    name, target, HexFormat.of().formatHex(pattern), taken ? "" : " // declined"),
        target);
    assertArrayEquals(pattern, given, "The pattern after tryFill");
    if (taken) {
      Block.modelFill(target, pattern);
    }
    return taken;
  }

  /** Adds {@code n} to a run of integers, by a kernel or a task, unless the driver has neither. */
  public boolean tryAdd(Span<Block> target, int n) {
    Block block = target.storage();
    long items = target.runBytes() / 4;
    if (bare.driver().runsOnHost()) {
      MemorySegment x = block.segment().asSlice(target.offset());
      caller.run(() -> raw().run(() -> Kernels.add(x, n, 0, items)));
    } else if (bare.rig().info().supports(KERNELS)) {
      add(block.memory(), target.offset(), items, n);
    } else {
      return false;
    }
    script.write(
        () ->
            "%s.launch(add, %s, %s, array(%s, %s)); // x[i] += n"
                .formatted(name, items, n, block, target.offset()),
        target);
    Kernels.add(MemorySegment.ofArray(block.shadow()).asSlice(target.offset()), n, 0, items);
    return true;
  }

  /** Launches {@link Kernels#ADD}, which the shadows do not follow. */
  public void add(Memory memory, long byteOffset, long items, int n) {
    CompiledKernel add = bare.compiled(Kernels.ADD);
    List<KernelArgument> arguments =
        List.of(
            new KernelArgument.Scalar(MemorySegment.ofArray(new int[] {n}).toArray(JAVA_BYTE)),
            new KernelArgument.Array(memory, byteOffset));
    caller.run(() -> raw().launch(add, items, arguments));
  }

  /** Makes the next command start about {@code millis} late, or less if the run is reduced. */
  public void slow(int millis) {
    slow(Duration.ofMillis(millis).dividedBy(bare.rig().scaled(4, 1, 1)));
  }

  /** Makes the next command start about {@code time} late. */
  public void slow(Duration time) {
    script.remark("// " + name + " gets long work");
    bare.ballast().load(raw(), time);
  }

  /** Returns a marker that stays open until {@link Bare#release}, or the test's end. */
  public Marker record() {
    return bare.keep(name, "record()", caller.get(queue::record));
  }

  /** Does the same with the device's clock, if there is one. */
  public Optional<TimedMarker> tryRecordTimed() {
    return caller
        .get(queue::tryRecordTimed)
        .map(marker -> bare.keep(name, "tryRecordTimed()", marker));
  }

  /** Holds later commands until {@code marker} is done. */
  public void waitFor(Marker marker) {
    script.remark("%s.waitFor(%s);".formatted(name, bare.nameOf(marker)));
    caller.run(() -> raw().waitFor(marker));
  }

  /** Waits for the commands so far. */
  public void finish() {
    if (!isIdle) {
      Marker marker = caller.get(queue::record);
      bare.await(marker);
      caller.run(marker::close);
      isIdle = true;
    }
  }

  /** Waits, and closes the queue. Its markers stay open. */
  @Override
  public void close() {
    if (bare.remove(this)) {
      try {
        finish();
      } finally {
        caller.run(queue::close);
        bare.ballast().unload(queue);
      }
    }
  }

  private static Region region(Span<Block> span) {
    return span.in(span.storage().memory());
  }
}
