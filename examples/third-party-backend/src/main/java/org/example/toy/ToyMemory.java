package org.example.toy;

import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.spi.Memory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Optional;

/** One allocation. A real driver keeps its handle or device address here. */
abstract sealed class ToyMemory implements Memory {
  private final Arena arena = Arena.ofShared();
  final MemorySegment bytes;

  private ToyMemory(long byteSize) {
    try {
      bytes = arena.allocate(byteSize, 16);
    } catch (OutOfMemoryError e) {
      throw new DeviceOutOfMemoryException("The host has no room for " + byteSize + " bytes", e);
    }
  }

  @Override
  public void close() {
    arena.close();
  }

  /** It shows no segment, so Ferry reaches it through queues alone, as it would on a GPU. */
  static final class OnDevice extends ToyMemory {
    private final Runnable giveBack;

    OnDevice(long byteSize, Runnable giveBack) {
      super(byteSize);
      this.giveBack = giveBack;
    }

    @Override
    public void close() {
      super.close();
      giveBack.run();
    }
  }

  /** Memory that both the host and the queues can reach. */
  static final class Pinned extends ToyMemory {
    Pinned(long byteSize) {
      super(byteSize);
    }

    @Override
    public Optional<MemorySegment> segment() {
      return Optional.of(bytes);
    }
  }
}
