package dev.ferry.runtime;

import dev.ferry.Capability;
import dev.ferry.Device;
import dev.ferry.DeviceException;
import dev.ferry.DeviceInfo;
import dev.ferry.DeviceOptions;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.Ferry;
import dev.ferry.Kernel;
import dev.ferry.Priority;
import dev.ferry.Stream;
import dev.ferry.runtime.host.HostFill;
import dev.ferry.runtime.plan.CopyPlan;
import dev.ferry.spi.Backend;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.CompiledKernel;
import dev.ferry.spi.Driver;
import dev.ferry.spi.KernelArgument;
import dev.ferry.spi.Marker;
import dev.ferry.spi.Memory;
import dev.ferry.spi.Region;
import dev.ferry.spi.TimedMarker;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** A driver that counts its calls, has dirty memory, and runs a command only when it must. */
final class LateBackend implements Backend, Driver {
  /** Which of the runtime's ways the driver leaves open. */
  enum Talent {
    PLAIN_COPIES,
    STRIDED_ON_DEVICE,
    STRIDED_ANYWHERE,
    ADDRESSABLE,
    HOST
  }

  private final Talent talent;
  private final long totalBytes;
  long commands;
  long finished;
  long markers;
  long questions;
  long allocatedBytes;
  long allocations;
  long waits;
  long openQueues;

  /** Allocations beyond this many bytes in all are refused. */
  long capacityBytes = Long.MAX_VALUE;

  /** Compiling, launching, strided copies and fills need this many bytes to be free. */
  long workingBytes;

  /** Runs, with the stream's name, when a marker is asked for. */
  volatile Consumer<String> onRecord = _ -> {};

  /** Runs before a contiguous copy is queued, and may throw. */
  volatile Runnable onCopy = () -> {};

  /** Runs before a kernel is compiled, and may throw. */
  volatile Runnable onCompile = () -> {};

  volatile long scatters;

  private final CompiledKernel scatter = () -> {};
  private final Set<String> held = new HashSet<>();
  private boolean hasFailed;
  private boolean hasClock;

  /** Staging slots are a sixteenth of {@code totalBytes}, up to their usual size. */
  LateBackend(Talent talent, long totalBytes) {
    this.talent = talent;
    this.totalBytes = totalBytes;
  }

  /** Times markers, so that no thread of Ferry's awaits an event and thereby runs its work. */
  LateBackend withClock() {
    hasClock = true;
    return this;
  }

  Device open() {
    return Ferry.open(this, 0, DeviceOptions.defaults());
  }

  /** Keeps a stream's work from running. A wait for that work then fails the device. */
  synchronized Stream hold(Stream stream) {
    held.add(stream.name());
    return stream;
  }

  synchronized void release(Stream stream) {
    held.remove(stream.name());
  }

  synchronized void releaseAll() {
    held.clear();
  }

  /** Puts {@code task} behind a stream's work, as a native library would. */
  void runLast(Stream stream, Runnable task) {
    stream.interop(List.of(), List.of(), scope -> scope.stream(CommandQueue.class).run(task));
  }

  /** Makes every marker report a failure. */
  synchronized void fail() {
    hasFailed = true;
  }

  private void requireFree(long bytes) {
    if (bytes > capacityBytes - allocatedBytes) {
      throw new DeviceOutOfMemoryException("no room for " + bytes + " bytes");
    }
  }

  @Override
  public CompiledKernel compile(Kernel kernel) {
    onCompile.run();
    requireFree(workingBytes);
    return kernel.name().equals("scatter") ? scatter : () -> {};
  }

  @Override
  public String name() {
    return "late";
  }

  @Override
  public List<DeviceInfo> devices() {
    return List.of(
        DeviceInfo.builder(name(), 0, "late")
            .kind(DeviceInfo.Kind.CPU)
            .totalBytes(totalBytes)
            .support(Capability.KERNELS)
            .support(Capability.FLOAT64_KERNELS)
            .support(Capability.INTEROP)
            .build());
  }

  @Override
  public Driver open(int index, DeviceOptions options) {
    return this;
  }

  @Override
  public boolean runsOnHost() {
    return talent == Talent.HOST;
  }

  @Override
  public Memory allocate(long byteSize) {
    return new Bytes(byteSize, talent == Talent.ADDRESSABLE || talent == Talent.HOST);
  }

  @Override
  public Memory allocatePinned(long byteSize) {
    return new Bytes(byteSize, true);
  }

  @Override
  public CommandQueue newQueue(String name, Priority priority) {
    openQueues++;
    return new Queue(name);
  }

  @Override
  public void close() {}

  private final class Bytes implements Memory {
    private final MemorySegment bytes;
    private final boolean addressable;

    Bytes(long byteSize, boolean addressable) {
      requireFree(byteSize);
      bytes = Arena.ofAuto().allocate(byteSize, 16).fill((byte) 0x5a);
      this.addressable = addressable;
      allocatedBytes += byteSize;
      allocations++;
    }

    @Override
    public Optional<MemorySegment> segment() {
      return addressable ? Optional.of(bytes) : Optional.empty();
    }

    @Override
    public void close() {
      allocatedBytes -= bytes.byteSize();
    }
  }

  private static MemorySegment bytes(Memory memory) {
    return ((Bytes) memory).bytes;
  }

  private static CopyPlan plan(Region source, Region target) {
    return CopyPlan.of(
        source.byteOffset(),
        target.byteOffset(),
        source.runBytes(),
        IntStream.range(0, source.rank()).mapToLong(source::extent).toArray(),
        IntStream.range(0, source.rank()).mapToLong(source::byteStride).toArray(),
        IntStream.range(0, source.rank()).mapToLong(target::byteStride).toArray());
  }

  private final class Queue implements CommandQueue {
    private final String name;

    /** Each command returns whether it could run. */
    private final ArrayDeque<BooleanSupplier> backlog = new ArrayDeque<>();

    private long added;

    Queue(String name) {
      this.name = name;
    }

    @Override
    public List<Object> nativeHandles() {
      return List.of(this);
    }

    @Override
    public void launch(CompiledKernel kernel, long workItems, List<KernelArgument> arguments) {
      requireFree(workingBytes);
      if (kernel != scatter) {
        run(() -> {});
        return;
      }
      scatters++;
      List<MemorySegment> arrays =
          arguments.stream().map(each -> bytes(((KernelArgument.Array) each).memory())).toList();
      run(() -> scatter(arrays.get(0), workItems, arrays.get(1), arrays.get(3)));
    }

    /** Takes the entries last to first, as their order must not matter. */
    private static void scatter(
        MemorySegment table, long entries, MemorySegment source, MemorySegment target) {
      for (long entry = entries - 1; entry >= 0; entry--) {
        long[] words = table.asSlice(24 * entry, 24).toArray(ValueLayout.JAVA_LONG);
        MemorySegment.copy(source, words[0], target, words[1], words[2]);
      }
    }

    @Override
    public void run(Runnable task) {
      add(
          () -> {
            task.run();
            return true;
          });
    }

    private void add(BooleanSupplier task) {
      synchronized (LateBackend.this) {
        commands++;
        added++;
        backlog.add(task);
      }
    }

    @Override
    public void copy(
        Memory source, long sourceOffset, Memory target, long targetOffset, long byteSize) {
      onCopy.run();
      run(
          () ->
              MemorySegment.copy(
                  bytes(source), sourceOffset, bytes(target), targetOffset, byteSize));
    }

    @Override
    public boolean tryCopy(Region source, Region target) {
      boolean onDevice = source.memory().segment().isEmpty() && target.memory().segment().isEmpty();
      if (talent != Talent.STRIDED_ANYWHERE && !(talent == Talent.STRIDED_ON_DEVICE && onDevice)) {
        return false;
      }
      requireFree(workingBytes);
      CopyPlan plan = plan(source, target);
      run(
          () ->
              plan.forEachRun(
                  (from, to) ->
                      MemorySegment.copy(
                          bytes(source.memory()),
                          from,
                          bytes(target.memory()),
                          to,
                          plan.runBytes())));
      return true;
    }

    @Override
    public boolean tryFill(Region target, byte[] pattern) {
      if (talent == Talent.PLAIN_COPIES || talent == Talent.ADDRESSABLE) {
        return false;
      }
      requireFree(workingBytes);
      run(() -> HostFill.fill(bytes(target.memory()), plan(target, target), pattern));
      return true;
    }

    @Override
    public void waitFor(Marker marker) {
      waits++;
      add(((LateMarker) marker)::tryReach);
    }

    @Override
    public LateMarker record() {
      onRecord.accept(name);
      markers++;
      return new LateMarker(this, added);
    }

    @Override
    public Optional<TimedMarker> tryRecordTimed() {
      return hasClock ? Optional.of(record()) : Optional.empty();
    }

    @Override
    public void close() {
      openQueues--;
    }
  }

  private final class LateMarker implements TimedMarker {
    private final Queue queue;
    private final long position;
    private int asked;

    LateMarker(Queue queue, long position) {
      this.queue = queue;
      this.position = position;
    }

    boolean tryReach() {
      synchronized (LateBackend.this) {
        if (hasFailed) {
          throw new DeviceException("the test's failure");
        }
        while (queue.added - queue.backlog.size() < position) {
          if (held.contains(queue.name) || !queue.backlog.element().getAsBoolean()) {
            return false;
          }
          queue.backlog.remove();
          finished++;
        }
        return true;
      }
    }

    @Override
    public long nanosSince(TimedMarker other) {
      return 0;
    }

    @Override
    public boolean isDone() {
      synchronized (LateBackend.this) {
        questions++;
      }
      return ++asked > 2 && tryReach();
    }

    @Override
    public void await() {
      if (!tryReach()) {
        throw new DeviceException("'" + queue.name + "' was awaited, and is behind held work");
      }
    }

    @Override
    public void close() {}
  }
}
