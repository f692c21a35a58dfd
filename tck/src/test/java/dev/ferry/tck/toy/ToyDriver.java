package dev.ferry.tck.toy;

import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.Kernel;
import dev.ferry.Priority;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.CompiledKernel;
import dev.ferry.spi.Driver;
import dev.ferry.spi.Memory;
import dev.ferry.spi.Region;
import dev.ferry.tck.report.Result;
import dev.ferry.tck.rig.Kernels;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A correct driver, for faults to override. Its lock guards all its queues. */
public class ToyDriver implements Driver {
  private static final String NO_COMPILER = "The toy has no C compiler";
  private static final Pattern ADDITION = Pattern.compile("x\\[i] \\+= (\\d+);");

  private final Toy toy;
  private final AtomicLong takenBytes = new AtomicLong();
  private int index;

  public ToyDriver(Toy toy) {
    this.toy = toy;
  }

  /** Returns whether a test failed because it needs real C, and so has not tested the toy. */
  public static boolean lacksACompilerFor(Result result) {
    return result.message().contains(NO_COMPILER)
        && !result.test().equals("kernelWithACBodyAloneRuns");
  }

  /** Returns which of the backend's devices this drives. */
  public int index() {
    return index;
  }

  ToyDriver at(int deviceIndex) {
    index = deviceIndex;
    return this;
  }

  @Override
  public ToyMemory allocate(long byteSize) {
    if (takenBytes.addAndGet(byteSize) > toy.totalBytes()) {
      takenBytes.addAndGet(-byteSize);
      throw new DeviceOutOfMemoryException("The toy has no room for " + byteSize + " bytes");
    }
    ToyMemory memory = ToyMemory.allocate(byteSize);
    return memory.releasedBy(
        () -> {
          memory.close();
          takenBytes.addAndGet(-byteSize);
        });
  }

  @Override
  public ToyMemory allocatePinned(long byteSize) {
    return ToyMemory.allocate(byteSize).visible();
  }

  @Override
  public Region adopt(Object handle, long byteOffset, long byteSize) {
    if (!(handle instanceof Long address)) {
      throw new IllegalArgumentException("the toy adopts only a Long");
    }
    long skew = (address + byteOffset) % 16;
    MemorySegment bytes =
        MemorySegment.ofAddress(address + byteOffset - skew).reinterpret(skew + byteSize);
    return new Region(
        new ToyMemory(bytes, runsOnHost(), () -> {}), skew, byteSize, new long[0], new long[0]);
  }

  @Override
  public Memory pin(MemorySegment bytes) {
    return new ToyMemory(bytes, true, () -> {});
  }

  @Override
  public Optional<Memory> tryReach(Memory other) {
    return other instanceof ToyMemory memory && !toy.capabilities().isEmpty()
        ? Optional.of(memory.releasedBy(() -> {}))
        : Optional.empty();
  }

  @Override
  public CommandQueue newQueue(String name, Priority priority) {
    return toy.queues().apply(this);
  }

  @Override
  public OptionalLong freeBytes() {
    return toy.capabilities().isEmpty()
        ? OptionalLong.empty()
        : OptionalLong.of(toy.totalBytes() - takenBytes.get());
  }

  /** Takes the Java body for the C one. Without one, it knows a single statement of C. */
  @Override
  public CompiledKernel compile(Kernel kernel) {
    return new ToyKernel(
        kernel, kernel.javaBody().orElseGet(() -> translate(kernel.cBody().orElseThrow())));
  }

  private static Kernel.JavaBody translate(String c) {
    Matcher addition = ADDITION.matcher(c);
    if (!addition.matches()) {
      throw new IllegalArgumentException(NO_COMPILER + " for: " + c);
    }
    int n = Integer.parseInt(addition.group(1));
    return (arguments, from, to) -> Kernels.add(arguments.segment("x"), n, from, to);
  }

  @Override
  public List<Object> nativeHandles() {
    return List.of(0L);
  }

  @Override
  public void close() {}
}
