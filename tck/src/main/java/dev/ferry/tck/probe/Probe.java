package dev.ferry.tck.probe;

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
import dev.ferry.spi.Memory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The driver that Ferry sees in a test. It passes each legal call on to the real one. */
public final class Probe implements Driver {
  private final Driver real;
  private final long maxAllocationBytes;
  private final Ledger ledger = new Ledger();
  private final Backlog backlog = new Backlog();
  private final Map<Call, RuntimeException> thrownFailures = new ConcurrentHashMap<>();
  private final AtomicReference<@Nullable DeviceException> queuedFailure = new AtomicReference<>();
  private final List<Consumer<CommandQueue>> nativeWork = new ArrayList<>();
  private volatile long capacityBytes = Long.MAX_VALUE;
  private volatile boolean hasFaked;
  private volatile boolean isClosed;

  /** Watches {@code real}, which drives the device that {@code info} describes. */
  public Probe(Driver real, DeviceInfo info) {
    this.real = real;
    maxAllocationBytes = info.maxAllocationBytes();
  }

  /** Returns how many calls of these kinds there have been. */
  public int calls(Call... kinds) {
    return Arrays.stream(kinds).mapToInt(ledger::calls).sum();
  }

  /** Returns how many memories, queues, markers and kernels are open. */
  public int openObjects() {
    return ledger.open().size();
  }

  /** Returns the device and pinned memory that is allocated, Ferry's staging included. */
  public long allocatedBytes() {
    return memories().mapToLong(ProbeMemory::byteSize).sum();
  }

  /** Returns whether Ferry has closed this driver. */
  public boolean isClosed() {
    return isClosed;
  }

  /** Makes the driver run out of device memory at {@code bytes}. */
  public void limitDeviceMemory(long bytes) {
    capacityBytes = bytes;
  }

  /** Makes {@code stream}'s work run as late as is legal: when somebody waits for it. */
  public void delay(Stream stream) {
    backlog.delay(stream.name());
  }

  /**
   * Keeps {@code stream}'s work from starting until {@link #release}, however long others wait.
   * Strided copies and fills are declined meanwhile.
   */
  public void hold(Stream stream) {
    backlog.hold(stream.name());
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
    hasFaked = true;
    thrownFailures.put(call, failure);
  }

  /** Makes the next command fail after it is queued, so that only markers tell. */
  public void failNextCommand(DeviceException failure) {
    hasFaked = true;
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
    nativeWork.add(queue -> queue.copy(from, sourceOffset, to, targetOffset, byteSize));
  }

  /** Throws if Ferry made an illegal request, or closed the driver and left something open. */
  public void verify() {
    ledger.verify();
  }

  @Override
  public Memory allocate(long byteSize) {
    noteAllocation(byteSize);
    if (capacityBytes != Long.MAX_VALUE) {
      long taken =
          memories().filter(m -> !ProbeMemory.isPinned(m)).mapToLong(ProbeMemory::byteSize).sum();
      if (byteSize > capacityBytes - taken) {
        throw new DeviceOutOfMemoryException("The kit's driver has no room for " + byteSize);
      }
    }
    return ProbeMemory.onDevice(ledger, real.allocate(byteSize), byteSize);
  }

  @Override
  public Memory allocatePinned(long byteSize) {
    noteAllocation(byteSize);
    return ProbeMemory.pinned(ledger, real.allocatePinned(byteSize), byteSize);
  }

  @Override
  public CommandQueue newQueue(String name, Priority priority) {
    return ledger.opened(new ProbeQueue(this, real.newQueue(name, priority), name));
  }

  @Override
  public OptionalLong freeBytes() {
    return real.freeBytes();
  }

  @Override
  public boolean runsOnHost() {
    return real.runsOnHost();
  }

  @Override
  public CompiledKernel compile(Kernel kernel) {
    note(Call.COMPILE);
    return ledger.opened(new ProbeKernel(real.compile(kernel)));
  }

  @Override
  public List<Object> nativeHandles() {
    return real.nativeHandles();
  }

  @Override
  public void close() {
    ledger.require(!isClosed, () -> "it closed the driver twice");
    isClosed = true;
    ledger.require(openObjects() == 0, () -> "it closed the driver before " + ledger.open());
    real.close();
  }

  Ledger ledger() {
    return ledger;
  }

  Backlog backlog() {
    return backlog;
  }

  boolean hasFaked() {
    return hasFaked;
  }

  void note(Call call) {
    ledger.count(call);
    RuntimeException failure = thrownFailures.remove(call);
    if (failure != null) {
      throw failure;
    }
  }

  Optional<DeviceException> takeQueuedFailure() {
    return Optional.ofNullable(queuedFailure.getAndSet(null));
  }

  List<Consumer<CommandQueue>> takeNativeWork() {
    List<Consumer<CommandQueue>> work = List.copyOf(nativeWork);
    nativeWork.clear();
    return work;
  }

  CompiledKernel unwrap(CompiledKernel kernel) {
    ledger.checkOpen(kernel);
    CompiledKernel code = ((ProbeKernel) kernel).code;
    return code instanceof Lent lent ? lent.code() : code;
  }

  private void noteAllocation(long byteSize) {
    note(Call.ALLOCATE);
    ledger.require(
        byteSize > 0 && byteSize <= maxAllocationBytes,
        () ->
            "it allocated %s bytes, where the largest is %s"
                .formatted(byteSize, maxAllocationBytes));
  }

  private java.util.stream.Stream<ProbeMemory> memories() {
    return ledger.open().stream()
        .filter(ProbeMemory.class::isInstance)
        .map(ProbeMemory.class::cast);
  }

  private Memory memoryOf(long handle) {
    List<ProbeMemory> found = memories().filter(m -> m.nativeHandles().contains(handle)).toList();
    assertEquals(1, found.size(), "The number of allocations whose raw handle is " + handle);
    return found.getFirst();
  }

  /**
   * A kernel that stays open for other tests.
   *
   * @param code what the real driver compiled
   */
  public record Lent(CompiledKernel code) implements CompiledKernel {
    @Override
    public void close() {}
  }

  private final class ProbeKernel implements CompiledKernel {
    private final CompiledKernel code;

    ProbeKernel(CompiledKernel code) {
      this.code = code;
    }

    @Override
    public void close() {
      ledger.closed(this);
      code.close();
    }
  }
}
