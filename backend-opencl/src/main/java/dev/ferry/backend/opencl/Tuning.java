package dev.ferry.backend.opencl;

import dev.ferry.DeviceInfo.Kind;

/**
 * The choices that make a device fast, and that change no result.
 *
 * @param sharesMemory whether arrays live in memory that the host may touch at any time
 * @param wordsPerItem how many words an item of a built-in kernel moves: one on a GPU, where
 *     neighbouring items run together, and many on a CPU, where they run one after another
 * @param groupSize the items in a work-group of those kernels
 * @param itemsPerLaunch the most items in one launch, a multiple of every group size
 */
record Tuning(boolean sharesMemory, int wordsPerItem, int groupSize, long itemsPerLaunch) {
  /** A launch of 2^30 items fits a device whose {@code size_t} has 32 bits. */
  static final Tuning GPU = new Tuning(false, 1, 256, 1L << 30);

  static Tuning of(Hardware hardware) {
    return hardware.kind() == Kind.CPU
        ? new Tuning(hardware.canShare(), 256, 16, GPU.itemsPerLaunch)
        : GPU;
  }

  Tuning withoutSharing() {
    return new Tuning(false, wordsPerItem, groupSize, itemsPerLaunch);
  }
}
