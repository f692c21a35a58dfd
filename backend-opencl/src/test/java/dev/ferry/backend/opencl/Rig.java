package dev.ferry.backend.opencl;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.ferry.Priority;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.Driver;
import dev.ferry.spi.Marker;
import dev.ferry.spi.Memory;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** A driver without the runtime, which closes all that a test made with it. */
final class Rig implements AutoCloseable {
  final Driver driver;
  final CommandQueue queue;
  final Random random = new Random(1);
  private final List<CommandQueue> queues = new ArrayList<>();
  private final List<Memory> memories = new ArrayList<>();

  Rig() {
    this(Tuning.of(Installed.hardware()));
  }

  Rig(Tuning tuning) {
    driver = OpenClDriver.open(Installed.hardware(), tuning);
    queue = newQueue();
  }

  /** Makes so many allocations that later small ones are cut from slabs, if they are shared. */
  Rig crowded() {
    for (int i = 0; i <= Allocator.FEW_SHARED; i++) {
      device(1);
    }
    return this;
  }

  CommandQueue newQueue() {
    queues.add(driver.newQueue("test", Priority.NORMAL));
    return queues.getLast();
  }

  byte[] noise(int byteSize) {
    byte[] bytes = new byte[byteSize];
    random.nextBytes(bytes);
    return bytes;
  }

  Memory device(long byteSize) {
    memories.add(driver.allocate(byteSize));
    return memories.getLast();
  }

  Memory device(byte[] bytes) {
    Memory memory = device(bytes.length);
    queue.copy(pinned(bytes), 0, memory, 0, bytes.length);
    finish();
    return memory;
  }

  Memory pinned(byte[] bytes) {
    memories.add(driver.allocatePinned(bytes.length));
    memories.getLast().segment().orElseThrow().copyFrom(MemorySegment.ofArray(bytes));
    return memories.getLast();
  }

  byte[] read(Memory memory, long byteOffset, int byteSize) {
    if (((OpenClMemory) memory).isPinned()) {
      finish();
      return memory.segment().orElseThrow().asSlice(byteOffset, byteSize).toArray(JAVA_BYTE);
    }
    try (Memory pinned = driver.allocatePinned(byteSize)) {
      queue.copy(memory, byteOffset, pinned, 0, byteSize);
      return read(pinned, 0, byteSize);
    }
  }

  void finish() {
    try (Marker marker = queue.record()) {
      marker.await();
    }
  }

  @Override
  public void close() {
    queues.forEach(CommandQueue::close);
    memories.forEach(Memory::close);
    driver.close();
  }
}
