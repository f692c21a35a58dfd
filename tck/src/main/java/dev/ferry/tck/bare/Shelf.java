package dev.ferry.tck.bare;

import dev.ferry.tck.rig.Span;

/** Hands out separate parts of a block, so that no command hides what an earlier one wrote. */
public final class Shelf {
  private static final int PLACE_ALIGNMENT = 64;

  private final Bare bare;
  private final Block block;
  private long next;

  /** A shelf that is all of {@code block}. */
  public Shelf(Bare bare, Block block) {
    this.bare = bare;
    this.block = block;
  }

  /** Returns the block. */
  public Block block() {
    return block;
  }

  /**
   * Returns where {@code bytes} fit, {@code skew} past a multiple of 64. When the block is full,
   * everything is compared before its parts go out again.
   */
  public long place(long skew, long bytes) {
    if (next + skew + bytes > block.byteSize()) {
      bare.assertMatchesShadow();
      next = 0;
    }
    long offset = next + skew;
    next = Math.ceilDiv(offset + bytes + 1, PLACE_ALIGNMENT) * PLACE_ALIGNMENT;
    return offset;
  }

  /** Returns one run at such a place. */
  public Span<Block> run(long skew, long bytes) {
    return block.range(place(skew, bytes), bytes);
  }
}
