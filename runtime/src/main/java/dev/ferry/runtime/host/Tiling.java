package dev.ferry.runtime.host;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/**
 * Cuts nested loops into tiles of rows, columns and bytes that fit a cache, and shares the tiles
 * between threads. Columns follow the target's closest axis, and rows the source's closest other.
 */
final class Tiling {
  /** The most bytes in a tile, except in a large transpose. */
  static final int TILE_BYTES = 128 << 10;

  /** A transpose far beyond the cache waits for memory, and less so if it reads whole pages. */
  private static final int LARGE_TILE_BYTES = 512 << 10;

  private static final long LARGE_TRANSPOSE_BYTES = 16 << 20;
  private static final int LARGE_TRANSPOSE_SIDE = 512;

  /** Below this, a tile is in the cache anyway, and buffers only add two copies. */
  private static final int FEWEST_TRANSPOSED = 256;

  private static final int CACHE_LINE = 64;

  /** Waking a thread costs about as much as moving this much. */
  private static final long SHARED_BYTES = 512 << 10;

  /** Owns no segment, so it may touch exactly those that every thread may. */
  private static final Thread STRANGER =
      Thread.ofPlatform().inheritInheritableThreadLocals(false).unstarted(() -> {});

  final Axis row;
  final Axis column;
  final Axis run;
  private final int tileRows;
  private final int tileColumns;
  private final int tileRun;
  private final Axis[] grid;

  /** Moves one tile, whose first byte is at the two offsets. */
  @FunctionalInterface
  interface Mover {
    void move(long sourceOffset, long targetOffset, int rows, int columns, int runBytes);
  }

  /**
   * Tiles {@code axes}, which are in falling order of target stride, around the bytes of {@code
   * run}. A run longer than {@code longestRun} is cut into pieces of that length.
   */
  Tiling(List<Axis> axes, Axis run, int longestRun) {
    List<Axis> outer = new ArrayList<>(axes);
    this.run = run;
    column = outer.isEmpty() ? Axis.UNIT : outer.removeLast();
    row = outer.isEmpty() ? Axis.UNIT : outer.remove(closestInSource(outer));
    tileRun = (int) Math.min(run.extent(), longestRun);
    boolean large =
        transposes()
            && Math.min(row.extent(), column.extent()) >= LARGE_TRANSPOSE_SIDE
            && row.extent() * column.extent() * tileRun >= LARGE_TRANSPOSE_BYTES;
    int area = (large ? LARGE_TILE_BYTES : TILE_BYTES) / tileRun;
    long side = (long) Math.sqrt(area);
    long fewestRows =
        crosses() ? Math.min(row.extent(), large ? Long.highestOneBit(2 * side) : side) : 1;
    tileColumns = (int) Math.min(column.extent(), area / fewestRows);
    tileRows = (int) Math.min(row.extent(), area / tileColumns);
    outer.add(row.inPiecesOf(tileRows));
    outer.add(column.inPiecesOf(tileColumns));
    outer.add(run.inPiecesOf(tileRun));
    grid = outer.toArray(new Axis[0]);
  }

  /** Returns whether the source runs along the rows while the target runs along the columns. */
  private boolean crosses() {
    return row.extent() > 1 && row.sourceStride() < column.sourceStride();
  }

  /** Returns whether single elements lie side by side along the rows, and go along the columns. */
  boolean transposes() {
    long width = run.extent();
    return crosses()
        && width <= 16
        && Long.bitCount(width) == 1
        && row.sourceStride() == width
        && column.targetStride() == width
        && row.extent() * column.extent() >= FEWEST_TRANSPOSED;
  }

  /** Returns whether threads other than the caller may touch {@code segment}. */
  static boolean isShared(MemorySegment segment) {
    return segment.isAccessibleBy(STRANGER);
  }

  /** Moves every tile on the calling thread. */
  void moveAlone(long sourceOffset, long targetOffset, Mover mover) {
    move(sourceOffset, targetOffset, mover, 0, tiles());
  }

  /** Moves every tile, on several threads if there is enough to do. */
  void moveShared(long sourceOffset, long targetOffset, Mover mover) {
    long spread = Math.min(CACHE_LINE, Math.max(column.sourceStride(), column.targetStride()));
    long tileCost = (long) tileRows * tileColumns * Math.max(tileRun, spread);
    Workers.forEachRange(
        tiles(),
        Math.ceilDiv(SHARED_BYTES, tileCost),
        (from, to) -> move(sourceOffset, targetOffset, mover, from, to));
  }

  private long tiles() {
    long tiles = 1;
    for (Axis axis : grid) {
      tiles *= axis.extent();
    }
    return tiles;
  }

  private void move(long sourceOffset, long targetOffset, Mover mover, long from, long to) {
    int last = grid.length - 1;
    long[] index = new long[grid.length];
    long source = sourceOffset;
    long target = targetOffset;
    long rest = from;
    for (int a = last; rest > 0; a--) {
      index[a] = rest % grid[a].extent();
      rest /= grid[a].extent();
      source += index[a] * grid[a].sourceStride();
      target += index[a] * grid[a].targetStride();
    }
    for (long tile = from; tile < to; tile++) {
      mover.move(
          source,
          target,
          row.lengthOf(index[last - 2], tileRows),
          column.lengthOf(index[last - 1], tileColumns),
          run.lengthOf(index[last], tileRun));
      for (int a = last; a >= 0; a--) {
        Axis axis = grid[a];
        if (++index[a] < axis.extent()) {
          source += axis.sourceStride();
          target += axis.targetStride();
          break;
        }
        index[a] = 0;
        source -= (axis.extent() - 1) * axis.sourceStride();
        target -= (axis.extent() - 1) * axis.targetStride();
      }
    }
  }

  private static int closestInSource(List<Axis> axes) {
    int closest = 0;
    for (int a = 1; a < axes.size(); a++) {
      if (axes.get(a).sourceStride() <= axes.get(closest).sourceStride()) {
        closest = a;
      }
    }
    return closest;
  }
}
