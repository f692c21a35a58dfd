package dev.ferry.backend.cuda;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * Collects the parameters of one stream's next launch, and makes it. The driver copies them during
 * the call, so one buffer serves every launch.
 */
final class Launcher {
  /** What strided.cu's transposes need, and few enough for a kernel that uses every register. */
  static final int THREADS = 256;

  /** Several times what a multiprocessor holds at once, so that the last wave is a small part. */
  private static final int BLOCKS_PER_MULTIPROCESSOR = 64;

  // A kernel has at most 32 parameters and its item count.
  private static final int MAX_PARAMETERS = 33;
  private static final int SLOT_BYTES = 16;

  private final Context context;
  private final long stream;
  private final long maxBlocks;
  private final MemorySegment pointers;
  private final MemorySegment values;
  private int count;
  private long used;

  Launcher(Context context, long stream) {
    this.context = context;
    this.stream = stream;
    maxBlocks = (long) context.gpu().multiprocessors() * BLOCKS_PER_MULTIPROCESSOR;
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

  /** Launches a thread for each item, or fewer: every kernel loops over what is left. */
  void launchItems(long function, long items) {
    launchBlocks(function, Math.ceilDiv(items, THREADS));
  }

  void launchBlocks(long function, long blocks) {
    int grid = (int) Math.min(blocks, maxBlocks);
    count = 0;
    used = 0;
    // The driver may need memory for the threads' stacks. Without it, nothing is queued or harmed.
    Status.checkCreated(
        "cuLaunchKernel",
        context.queueStatus(
            () -> Downcalls.cuLaunchKernel(function, grid, THREADS, stream, pointers)));
  }
}
