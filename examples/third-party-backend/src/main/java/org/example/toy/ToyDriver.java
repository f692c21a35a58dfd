package org.example.toy;

import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.Priority;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.Driver;
import dev.ferry.spi.Memory;
import java.util.concurrent.atomic.AtomicLong;

/** An open device. Several threads may call it at once. */
final class ToyDriver implements Driver {
  private final AtomicLong freeBytes;

  ToyDriver(long totalBytes) {
    freeBytes = new AtomicLong(totalBytes);
  }

  @Override
  public Memory allocate(long byteSize) {
    long free = freeBytes.getAndUpdate(bytes -> bytes < byteSize ? bytes : bytes - byteSize);
    if (free < byteSize) {
      throw new DeviceOutOfMemoryException("The toy device has only " + free + " bytes free");
    }
    try {
      return new ToyMemory.OnDevice(byteSize, () -> freeBytes.addAndGet(byteSize));
    } catch (DeviceOutOfMemoryException e) {
      freeBytes.addAndGet(byteSize);
      throw e;
    }
  }

  @Override
  public Memory allocatePinned(long byteSize) {
    return new ToyMemory.Pinned(byteSize);
  }

  @Override
  public CommandQueue newQueue(String name, Priority priority) {
    return new ToyQueue(name);
  }

  /** A real driver releases its context here. Ferry has closed everything else. */
  @Override
  public void close() {}
}
