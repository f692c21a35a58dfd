package plain;

import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.Kernel;
import dev.ferry.Priority;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.CompiledKernel;
import dev.ferry.spi.Driver;
import dev.ferry.spi.KernelArgument;
import dev.ferry.spi.Marker;
import dev.ferry.spi.Memory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;

/** Does each command before it returns, so every marker is done from the start. */
final class PlainDriver implements Driver {
  record Block(Arena arena, MemorySegment bytes, boolean pinned) implements Memory {
    @Override
    public Optional<MemorySegment> segment() {
      return pinned ? Optional.of(bytes) : Optional.empty();
    }

    @Override
    public void close() {
      arena.close();
    }
  }

  @Override
  public Memory allocate(long byteSize) {
    return block(byteSize, false);
  }

  @Override
  public Memory allocatePinned(long byteSize) {
    return block(byteSize, true);
  }

  private static Block block(long byteSize, boolean pinned) {
    Arena arena = Arena.ofShared();
    try {
      return new Block(arena, arena.allocate(byteSize, 256), pinned);
    } catch (OutOfMemoryError e) {
      arena.close();
      throw new DeviceOutOfMemoryException("There is no room for " + byteSize + " bytes");
    }
  }

  @Override
  public CommandQueue newQueue(String name, Priority priority) {
    return new Queue();
  }

  @Override
  public CompiledKernel compile(Kernel kernel) {
    return PlainKernel.compile(kernel);
  }

  @Override
  public void close() {}

  private static final class Queue implements CommandQueue {
    @Override
    public void copy(
        Memory source, long sourceOffset, Memory target, long targetOffset, long size) {
      MemorySegment.copy(
          ((Block) source).bytes(), sourceOffset, ((Block) target).bytes(), targetOffset, size);
    }

    @Override
    public void launch(CompiledKernel kernel, long workItems, List<KernelArgument> arguments) {
      ((PlainKernel) kernel).run(workItems, arguments);
    }

    @Override
    public Marker record() {
      return new Done();
    }

    @Override
    public void waitFor(Marker marker) {}

    @Override
    public void close() {}
  }

  private static final class Done implements Marker {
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
