package dev.ferry.cli;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.ferry.Kernel;
import dev.ferry.Priority;
import dev.ferry.cli.ToyBackend.Fault;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.CompiledKernel;
import dev.ferry.spi.Driver;
import dev.ferry.spi.KernelArgument;
import dev.ferry.spi.Marker;
import dev.ferry.spi.Memory;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;

/** Does all work at once, so a queue can be its own marker. */
record ToyDriver(Fault fault) implements Driver {
  static final AtomicInteger OPEN = new AtomicInteger();

  private record Block(MemorySegment bytes, boolean pinned) implements Memory {
    @Override
    public Optional<MemorySegment> segment() {
      return pinned ? Optional.of(bytes) : Optional.empty();
    }

    @Override
    public void close() {}
  }

  /** Jumps to an address where there is no code, as a native driver might. */
  static void crash() {
    try {
      Linker.nativeLinker()
          .downcallHandle(MemorySegment.ofAddress(8), FunctionDescriptor.ofVoid())
          .invokeExact();
    } catch (Throwable e) {
      throw new AssertionError(e);
    }
  }

  private static void freeze() {
    try {
      new ProcessBuilder("sh", "-c", "kill -STOP " + ProcessHandle.current().pid())
          .start()
          .waitFor();
    } catch (IOException | InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  @Override
  public Memory allocate(long byteSize) {
    switch (fault) {
      case CRASHES -> crash();
      case FREEZES -> freeze();
      case EXITS -> System.exit(0);
      default -> {}
    }
    return new Block(Arena.ofAuto().allocate(byteSize, 64), false);
  }

  @Override
  public Memory allocatePinned(long byteSize) {
    return new Block(Arena.ofAuto().allocate(byteSize, 64), true);
  }

  @Override
  public CommandQueue newQueue(String name, Priority priority) {
    return new Queue(fault);
  }

  @Override
  public CompiledKernel compile(Kernel kernel) {
    return () -> {};
  }

  @Override
  public List<Object> nativeHandles() {
    return List.of();
  }

  @Override
  public void close() {
    OPEN.decrementAndGet();
  }

  private record Queue(Fault fault) implements CommandQueue, Marker {
    @Override
    public void copy(
        Memory source, long sourceOffset, Memory target, long targetOffset, long size) {
      Block from = (Block) source;
      Block to = (Block) target;
      boolean download = !from.pinned() && to.pinned();
      if (download && fault == Fault.LOSES_DOWNLOADS) {
        return;
      }
      MemorySegment.copy(from.bytes(), sourceOffset, to.bytes(), targetOffset, size);
      if (download && fault == Fault.CORRUPTS) {
        long last = targetOffset + size - 1;
        to.bytes().set(JAVA_BYTE, last, (byte) (to.bytes().get(JAVA_BYTE, last) ^ 1));
      }
    }

    @Override
    public void launch(CompiledKernel kernel, long workItems, List<KernelArgument> arguments) {}

    @Override
    public List<Object> nativeHandles() {
      return List.of();
    }

    @Override
    public Marker record() {
      return this;
    }

    @Override
    public void waitFor(Marker marker) {}

    @Override
    public boolean isDone() {
      return true;
    }

    @Override
    public void await() {}

    @Override
    public void close() {}
  }
}
