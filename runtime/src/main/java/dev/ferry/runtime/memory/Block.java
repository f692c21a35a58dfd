package dev.ferry.runtime.memory;

import static java.util.Objects.requireNonNull;

import dev.ferry.runtime.order.Hazards;
import dev.ferry.runtime.order.Sequence;
import dev.ferry.spi.Memory;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One of a driver's allocations, and the work in flight on it. */
public final class Block {
  private final Space space;
  private final Memory memory;
  private final long capacity;
  private final @Nullable MemorySegment segment;
  private final Hazards hazards = new Hazards();

  /** Where the block lies, for as long as its driver has it. */
  List<TrackedBytes.Range> ranges = List.of();

  /** A sequence that may still have an earlier array's work on the block. Its pool guards this. */
  @Nullable Sequence busyWith;

  /** The place of the block's array in its pool's {@link OpenArrays}. */
  int heapIndex;

  // The block's place in its pool's cache, while it is there.
  BlockCache.@Nullable Shelf shelf;
  @Nullable Block older;
  @Nullable Block newer;
  long shelvedAt;

  Block(Space space, Memory memory, long capacity, @Nullable MemorySegment segment) {
    this.space = space;
    this.memory = memory;
    this.capacity = capacity;
    this.segment = segment;
  }

  /** Returns a block of no bytes, which no driver knows. */
  static Block empty(Space space) {
    return new Block(space, () -> {}, 0, MemorySegment.NULL);
  }

  /** Returns the same bytes as another driver reaches them. They are ordered as this block's. */
  public Block through(Memory wrapper) {
    return new Block(space, wrapper, capacity, segment);
  }

  /** Returns the driver's object. */
  public Memory memory() {
    return memory;
  }

  /** Returns the number of bytes, which may be more than its array has. */
  public long capacity() {
    return capacity;
  }

  /** Returns whether this is pinned host memory. */
  public boolean isPinned() {
    return space == Space.PINNED;
  }

  /** Returns whether the host can read and write the bytes itself. */
  public boolean isAddressable() {
    return segment != null;
  }

  /** Returns the bytes of an addressable block. Only a claim keeps them from being freed. */
  public MemorySegment segment() {
    return requireNonNull(segment);
  }

  Hazards hazards() {
    return hazards;
  }
}
