package dev.ferry.runtime.memory;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The blocks of closed arrays, by capacity. The oldest goes first: its work is likeliest done. */
final class BlockCache {
  private static final int MIN_CAPACITY = 16;

  private final Map<Long, ArrayDeque<Block>> byCapacity = new HashMap<>();
  private long bytes;
  private long added;

  /** Rounds a size up by at most an eighth, so that arrays of nearly one size share blocks. */
  static long capacityFor(long byteSize, long maxCapacity) {
    long step = Math.max(MIN_CAPACITY, Long.highestOneBit(byteSize) / 8);
    return byteSize + Math.min(-byteSize & (step - 1), maxCapacity - byteSize);
  }

  long bytes() {
    return bytes;
  }

  void add(Block block) {
    block.cachedAt = added++;
    bytes += block.capacity();
    byCapacity.computeIfAbsent(block.capacity(), _ -> new ArrayDeque<>(2)).add(block);
  }

  @Nullable Block take(long capacity) {
    ArrayDeque<Block> blocks = byCapacity.get(capacity);
    Block block = blocks == null ? null : blocks.poll();
    bytes -= block == null ? 0 : capacity;
    return block;
  }

  /** Returns the oldest block of each capacity, the oldest of all first. */
  List<Block> oldest() {
    byCapacity.values().removeIf(ArrayDeque::isEmpty);
    return byCapacity.values().stream()
        .map(ArrayDeque::getFirst)
        .sorted(Comparator.comparingLong(block -> block.cachedAt))
        .toList();
  }

  /** Removes one of {@link #oldest()}, unless it has been taken since. */
  boolean remove(Block block) {
    ArrayDeque<Block> blocks = byCapacity.get(block.capacity());
    return blocks != null && blocks.peek() == block && take(block.capacity()) != null;
  }
}
