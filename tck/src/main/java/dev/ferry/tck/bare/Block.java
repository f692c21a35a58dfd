package dev.ferry.tck.bare;

import static dev.ferry.tck.rig.Kind.PINNED;

import dev.ferry.spi.Memory;
import dev.ferry.tck.rig.Kind;
import dev.ferry.tck.rig.Span;
import java.lang.foreign.MemorySegment;

/** One allocation, with a plain Java copy of what it should hold. */
public final class Block {
  private final String name;
  private final Kind kind;
  private final Memory memory;
  private final byte[] shadow;

  Block(String name, Kind kind, Memory memory, int byteSize) {
    this.name = name;
    this.kind = kind;
    this.memory = memory;
    shadow = new byte[byteSize];
  }

  /** Returns the allocation itself. */
  public Memory memory() {
    return memory;
  }

  /** Returns the size that was asked for. */
  public int byteSize() {
    return shadow.length;
  }

  /** Returns one run of its bytes. */
  public Span<Block> range(long offset, long byteSize) {
    return Span.of(this, offset, byteSize);
  }

  /** Returns all its bytes. */
  public Span<Block> all() {
    return range(0, shadow.length);
  }

  /** Returns {@code count} runs, {@code stride} apart. */
  public Span<Block> rows(long offset, long runBytes, long count, long stride) {
    return new Span<>(this, offset, runBytes, new long[] {count}, new long[] {stride});
  }

  boolean isPinned() {
    return kind == PINNED;
  }

  MemorySegment segment() {
    return memory.segment().orElseThrow(() -> new AssertionError(name + " has no segment()"));
  }

  byte[] shadow() {
    return shadow;
  }

  static void modelCopy(Span<Block> source, Span<Block> target) {
    byte[] from = source.storage().shadow;
    byte[] to = target.storage().shadow;
    int runBytes = (int) target.runBytes();
    long rowLength = target.rowLength();
    for (long row = 0; row < target.runs(); row += rowLength) {
      long sourceRow = source.start(row);
      long targetRow = target.start(row);
      for (long k = 0; k < rowLength; k++) {
        System.arraycopy(
            from,
            (int) (sourceRow + k * source.step()),
            to,
            (int) (targetRow + k * target.step()),
            runBytes);
      }
    }
  }

  static void modelFill(Span<Block> target, byte[] pattern) {
    byte[] to = target.storage().shadow;
    int first = (int) target.offset();
    int runBytes = (int) target.runBytes();
    Span.repeat(pattern, to, first, runBytes);
    long rowLength = target.rowLength();
    for (long row = 0; row < target.runs(); row += rowLength) {
      long start = target.start(row);
      for (long k = 0; k < rowLength; k++) {
        System.arraycopy(to, first, to, (int) (start + k * target.step()), runBytes);
      }
    }
  }

  @Override
  public String toString() {
    return name;
  }
}
