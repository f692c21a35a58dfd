package dev.ferry.tck.probe;

import dev.ferry.Kernel;
import dev.ferry.Priority;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.CompiledKernel;
import dev.ferry.spi.Driver;
import dev.ferry.spi.Graph;
import dev.ferry.spi.GraphNode;
import dev.ferry.spi.Memory;
import dev.ferry.spi.Region;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** A driver that stays open for other tests, as do the kernels that it compiles. */
public final class Borrowed implements Driver {
  private final Driver real;
  private final Map<Kernel, CompiledKernel> kernels;

  /** Keeps what {@code real} compiles in {@code kernels}, for their owner to close. */
  public Borrowed(Driver real, Map<Kernel, CompiledKernel> kernels) {
    this.real = real;
    this.kernels = kernels;
  }

  @Override
  public Memory allocate(long byteSize) {
    return real.allocate(byteSize);
  }

  @Override
  public Memory allocatePinned(long byteSize) {
    return real.allocatePinned(byteSize);
  }

  @Override
  public Region adopt(Object handle, long byteOffset, long byteSize) {
    return real.adopt(handle, byteOffset, byteSize);
  }

  @Override
  public Memory pin(MemorySegment bytes) {
    return real.pin(bytes);
  }

  @Override
  public Optional<Memory> tryReach(Memory other) {
    return real.tryReach(other);
  }

  @Override
  public CommandQueue newQueue(String name, Priority priority) {
    return real.newQueue(name, priority);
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
    return new Lent(kernels.computeIfAbsent(kernel, real::compile));
  }

  @Override
  public Optional<Graph> tryBuildGraph(List<GraphNode> nodes) {
    return real.tryBuildGraph(nodes);
  }

  @Override
  public List<Object> nativeHandles() {
    return real.nativeHandles();
  }

  @Override
  public void close() {}

  record Lent(CompiledKernel code) implements CompiledKernel {
    @Override
    public void close() {}
  }
}
