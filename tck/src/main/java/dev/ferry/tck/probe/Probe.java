package dev.ferry.tck.probe;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.ferry.DeviceException;
import dev.ferry.DeviceInfo;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.Kernel;
import dev.ferry.Priority;
import dev.ferry.Stream;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.CompiledKernel;
import dev.ferry.spi.Driver;
import dev.ferry.spi.Graph;
import dev.ferry.spi.GraphNode;
import dev.ferry.spi.Marker;
import dev.ferry.spi.Memory;
import dev.ferry.spi.Region;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The driver that Ferry sees in a test. It passes each legal call on to the real one. */
public final class Probe extends Handle implements Driver {

  private final Driver real;
  private final long maxAllocationBytes;
  private final Backlog backlog = new Backlog();
  private final Ballast ballast;
  private final AtomicReference<@Nullable DeviceException> queuedFailure = new AtomicReference<>();
  private final ThreadLocal<List<Consumer<CommandQueue>>> nativeWork =
      ThreadLocal.withInitial(ArrayList::new);
  private volatile long capacityBytes = Long.MAX_VALUE;
  private volatile Duration stall = Duration.ofMillis(1);
  private volatile boolean hasReallyFailed;

  Probe(Watch watch, Driver real, DeviceInfo info) {
    super(watch, Call.CLOSE_DRIVER);
    this.real = real;
    maxAllocationBytes = info.maxAllocationBytes();
    ballast = new Ballast(real, info);
  }

  /** Returns how many calls of these kinds there have been. */
  public int calls(Call... kinds) {
    return calls(Set.of(kinds));
  }

  /** Returns how many calls of these kinds there have been. */
  public int calls(Set<Call> kinds) {
    return Math.toIntExact(watch.count(kinds));
  }

  /** Returns how many memories, queues, markers, kernels and graphs are open. */
  public int openObjects() {
    return (int) children().count();
  }

  /** Returns the device and pinned memory that is allocated, Ferry's staging included. */
  public long allocatedBytes() {
    return memories().mapToLong(ProbeMemory::allocatedBytes).sum();
  }

  /** Makes the driver run out of device memory at {@code bytes}. */
  public void limitDeviceMemory(long bytes) {
    capacityBytes = bytes;
  }

  /** Makes {@code stream}'s work run as late as is legal: when somebody waits for it. */
  public void delay(Stream stream) {
    backlog.delay(stream.name());
  }

  /** Keeps {@code stream}'s work from starting until {@link #release}, however long others wait. */
  public void hold(Stream stream) {
    backlog.hold(stream.name());
  }

  /** Sets how long the real driver is kept busy before held work that another queue waits for. */
  public void stallFor(Duration time) {
    stall = time;
  }

  /** Lets all work run, and fails if a call since {@link #hold} made the holder wait for it. */
  public void release() {
    assertFalse(backlog.release(), "A call that must not wait, waited for queued work");
  }

  /** Lets all work run, whatever happened. */
  public void abandon() {
    backlog.release();
  }

  /** Makes the next call of one kind throw {@code failure}. */
  public void throwFromNext(Call call, RuntimeException failure) {
    watch.inject(Fault.once(call, watch.count(Set.of(call)) + 1, failure));
  }

  /** Makes the next command fail after it is queued, so that only markers tell. */
  public void failNextCommand(DeviceException failure) {
    watch.noteFault();
    queuedFailure.set(failure);
  }

  /**
   * Stands in for a native library: from within an interop action, puts a copy between two raw
   * memory handles on the native queue.
   */
  public void copyNatively(
      long source, long sourceOffset, long target, long targetOffset, long byteSize) {
    Memory from = memoryOf(source);
    Memory to = memoryOf(target);
    nativeWork.get().add(queue -> queue.copy(from, sourceOffset, to, targetOffset, byteSize));
  }

  /** Stands in for a native library that reads through a raw memory handle, on its own queue. */
  public byte[] readNatively(long handle, long byteOffset, int byteSize) {
    Memory source = memoryOf(handle);
    try (Memory pinned = allocatePinned(byteSize);
        CommandQueue queue = newQueue("library", Priority.NORMAL)) {
      queue.copy(source, byteOffset, pinned, 0, byteSize);
      try (Marker end = queue.record()) {
        end.await();
      }
      return pinned.segment().orElseThrow().asSlice(0, byteSize).toArray(JAVA_BYTE);
    }
  }

  /**
   * Returns whether the real queue behind a probe's has the method for a strided copy or a fill.
   */
  public static boolean mayTake(CommandQueue queue, Call call) {
    return ((ProbeQueue) queue).mayTake(call);
  }

  /** Throws if Ferry made an illegal request, or closed the driver and left something open. */
  public void verify() {
    watch.assertNoBreach();
  }

  @Override
  public Memory allocate(long byteSize) {
    enter(Call.ALLOCATE, byteSize);
    if (capacityBytes != Long.MAX_VALUE) {
      long taken =
          memories().filter(m -> !m.isPinned()).mapToLong(ProbeMemory::allocatedBytes).sum();
      if (byteSize > capacityBytes - taken) {
        throw new DeviceOutOfMemoryException("The kit's driver has no room for " + byteSize);
      }
    }
    return new ProbeMemory(this, real.allocate(byteSize), byteSize, Call.ALLOCATE);
  }

  @Override
  public Memory allocatePinned(long byteSize) {
    enter(Call.ALLOCATE_PINNED, byteSize);
    return new ProbeMemory(this, real.allocatePinned(byteSize), byteSize, Call.ALLOCATE_PINNED);
  }

  @Override
  public Region adopt(Object handle, long byteOffset, long byteSize) {
    watch.require(
        byteOffset >= 0 && byteSize > 0,
        () -> "it adopted %s bytes from %s".formatted(byteSize, byteOffset));
    enter(Call.ADOPT);
    Region bytes = real.adopt(handle, byteOffset, byteSize);
    long start = bytes.byteOffset();
    return bytes.withMemory(
        new ProbeMemory(this, bytes.memory(), Call.ADOPT, false, start, start + byteSize));
  }

  @Override
  public Memory pin(MemorySegment bytes) {
    watch.require(bytes.isNative() && bytes.byteSize() > 0, () -> "it pinned " + bytes);
    enter(Call.PIN);
    return new ProbeMemory(this, real.pin(bytes), Call.PIN, true, 0, bytes.byteSize());
  }

  @Override
  public Optional<Memory> tryReach(Memory other) {
    enter(Call.TRY_REACH);
    return other instanceof ProbeMemory remote ? remote.reachFrom(this) : Optional.empty();
  }

  @Override
  public CommandQueue newQueue(String name, Priority priority) {
    watch.require(name != null && priority != null, () -> "it made a queue from null");
    enter(Call.NEW_QUEUE);
    return new ProbeQueue(this, real.newQueue(name, priority), name);
  }

  @Override
  public OptionalLong freeBytes() {
    enter(Call.FREE_BYTES);
    return real.freeBytes();
  }

  @Override
  public boolean runsOnHost() {
    return real.runsOnHost();
  }

  @Override
  public CompiledKernel compile(Kernel kernel) {
    enter(Call.COMPILE);
    return new ProbeKernel(this, real.compile(kernel));
  }

  @Override
  public Optional<Graph> tryBuildGraph(List<GraphNode> nodes) {
    enter(Call.BUILD_GRAPH);
    return ProbeGraph.tryBuild(this, nodes);
  }

  @Override
  public List<Object> nativeHandles() {
    checkOpen();
    return real.nativeHandles();
  }

  @Override
  Probe probe() {
    return this;
  }

  @Override
  void dispose() {
    watch.require(openObjects() == 0, () -> "it closed the driver before " + children().toList());
    ballast.close();
    real.close();
  }

  Driver real() {
    return real;
  }

  Ballast ballast() {
    return ballast;
  }

  Backlog backlog() {
    return backlog;
  }

  /** Keeps a real queue busy, so that the driver's own wait for it has something to wait for. */
  void stall(CommandQueue queue) {
    try {
      ballast.load(queue, stall);
    } catch (DeviceOutOfMemoryException full) {
      // The test is about a full device, and the order of the commands is the same without it.
    }
  }

  /** Makes a call to the real driver, and remembers if that failed the device. */
  <R> R ask(Supplier<R> call) {
    try {
      return call.get();
    } catch (RuntimeException | Error e) {
      hasReallyFailed = true;
      throw e;
    }
  }

  /** Returns whether Ferry may take the device to have failed. */
  boolean hasFailed() {
    return hasReallyFailed || watch.hasFaulted();
  }

  Optional<DeviceException> takeQueuedFailure() {
    return Optional.ofNullable(queuedFailure.getAndSet(null));
  }

  List<Consumer<CommandQueue>> takeNativeWork() {
    List<Consumer<CommandQueue>> work = nativeWork.get();
    nativeWork.remove();
    return work;
  }

  private void enter(Call call, long byteSize) {
    watch.require(
        byteSize > 0 && byteSize <= maxAllocationBytes,
        () ->
            "it allocated %s bytes, where the largest is %s"
                .formatted(byteSize, maxAllocationBytes));
    enter(call);
  }

  private java.util.stream.Stream<Handle> children() {
    return watch.handles().stream().filter(handle -> handle != this && handle.probe() == this);
  }

  private java.util.stream.Stream<ProbeMemory> memories() {
    return children().filter(ProbeMemory.class::isInstance).map(ProbeMemory.class::cast);
  }

  private Memory memoryOf(long handle) {
    List<ProbeMemory> found = memories().filter(m -> m.nativeHandles().contains(handle)).toList();
    assertEquals(1, found.size(), "The number of allocations whose raw handle is " + handle);
    return found.getFirst();
  }

  @Override
  public String toString() {
    return "a driver";
  }
}
