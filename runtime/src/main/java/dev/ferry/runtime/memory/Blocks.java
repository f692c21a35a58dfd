package dev.ferry.runtime.memory;

import dev.ferry.DeviceException;
import dev.ferry.runtime.order.Failure;
import dev.ferry.spi.Driver;
import dev.ferry.spi.Memory;
import java.lang.foreign.MemorySegment;

/** Gets blocks from a driver, and gives them back. */
record Blocks(Driver driver, Failure failure, String device) {
  /** Returns a new block, or throws the driver's {@code DeviceOutOfMemoryException}. */
  Block allocate(Space space, long capacity) {
    Memory memory =
        failure.call(
            () ->
                space == Space.DEVICE
                    ? driver.allocate(capacity)
                    : driver.allocatePinned(capacity));
    Block block = wrap(space, memory, 0, capacity);
    TrackedBytes.add(block.ranges);
    return block;
  }

  /** Returns a block over {@code memory}, whose bytes before {@code start} are not Ferry's. */
  Block wrap(Space space, Memory memory, long start, long capacity) {
    try {
      MemorySegment segment = memory.segment().map(all -> all.asSlice(0, capacity)).orElse(null);
      if (segment == null && (space == Space.PINNED || driver.runsOnHost())) {
        throw new DeviceException("The driver's " + space + " memory has no segment()");
      }
      Block block = new Block(space, memory, capacity, segment);
      block.ranges = TrackedBytes.of(block, start, device);
      return block;
    } catch (RuntimeException | Error e) {
      DeviceException failed = failure.report(e);
      failure.release(memory);
      throw failed;
    }
  }

  void free(Block block) {
    TrackedBytes.remove(block.ranges);
    failure.release(block.memory());
  }
}
