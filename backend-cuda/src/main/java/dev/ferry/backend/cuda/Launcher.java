package dev.ferry.backend.cuda;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ferry.spi.KernelArgument;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * Collects the parameters of the next launch on one stream or in one graph, and makes it. The
 * driver copies them during the call, so one buffer serves every launch.
 */
final class Launcher {
  /** Where launches go. */
  interface Destination {
    /** Takes a launch of so many blocks of {@link #THREADS}, with a pointer to each parameter. */
    void launch(long function, int blocks, MemorySegment parameters);
  }

  /** What strided.cu's transposes need, and few enough for a kernel that uses every register. */
  static final int THREADS = 256;

  /** Several times what a multiprocessor holds at once, so that the last wave is a small part. */
  private static final int BLOCKS_PER_MULTIPROCESSOR = 64;

  // A kernel has at most 32 parameters and its item count.
  private static final int MAX_PARAMETERS = 33;
  private static final int SLOT_BYTES = 16;

  private final Destination destination;
  private final long maxBlocks;
  private final MemorySegment pointers;
  private final MemorySegment values;
  private int count;
  private long used;

  Launcher(Gpu gpu, Destination destination) {
    this.destination = destination;
    maxBlocks = (long) gpu.multiprocessors() * BLOCKS_PER_MULTIPROCESSOR;
    Arena arena = Arena.ofAuto();
    pointers = arena.allocate(JAVA_LONG, MAX_PARAMETERS);
    values = arena.allocate(MAX_PARAMETERS * SLOT_BYTES, SLOT_BYTES);
  }

  Launcher add(long value) {
    values.set(JAVA_LONG, reserve(Long.BYTES), value);
    return this;
  }

  Launcher add(MemorySegment bytes) {
    MemorySegment.copy(bytes, 0, values, reserve(bytes.byteSize()), bytes.byteSize());
    return this;
  }

  private long reserve(long byteSize) {
    long offset = used;
    used += Math.ceilDiv(byteSize, SLOT_BYTES) * SLOT_BYTES;
    pointers.setAtIndex(JAVA_LONG, count++, values.address() + offset);
    return offset;
  }

  /** Launches a user's kernel. */
  void launch(CudaKernel kernel, long workItems, List<KernelArgument> arguments) {
    add(workItems);
    for (KernelArgument argument : arguments) {
      switch (argument) {
        case KernelArgument.Scalar scalar -> add(scalar.bytes());
        case KernelArgument.Array array ->
            add(CudaMemory.address(array.memory(), array.byteOffset()));
      }
    }
    launchItems(kernel.function(), workItems);
  }

  /** Launches a thread for each item, or fewer: every kernel loops over what is left. */
  void launchItems(long function, long items) {
    launchBlocks(function, Math.ceilDiv(items, THREADS));
  }

  void launchBlocks(long function, long blocks) {
    int grid = (int) Math.min(blocks, maxBlocks);
    count = 0;
    used = 0;
    destination.launch(function, grid, pointers);
  }
}
