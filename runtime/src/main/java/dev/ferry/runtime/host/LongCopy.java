package dev.ferry.runtime.host;

import java.lang.foreign.MemorySegment;

/**
 * A contiguous copy that is far larger than the caches, so that memory sets its speed. Its pieces
 * are long, because the JVM on some processors writes past the cache only in a copy of megabytes.
 */
record LongCopy(MemorySegment source, MemorySegment target) {
  static final long FEWEST_BYTES = 32 << 20;

  /** The collector cannot stop a thread inside a piece, so it is no longer than it need be. */
  private static final long PIECE_BYTES = 4 << 20;

  /** A trial does one piece in this many alone. */
  private static final int PIECES_A_SAMPLE = 16;

  private static final Sharing SHARING = new Sharing();

  void run() {
    run(Tiling.isShared(source) && Tiling.isShared(target) ? SHARING.next() : Sharing.Way.ALONE);
  }

  void run(Sharing.Way way) {
    long pieces = Math.ceilDiv(source.byteSize(), PIECE_BYTES);
    switch (way) {
      case ALONE -> copy(0, pieces);
      case SHARED -> share(0, pieces);
      case TRIAL -> {
        long sample = Math.ceilDiv(pieces, PIECES_A_SAMPLE);
        long start = System.nanoTime();
        copy(0, sample);
        long middle = System.nanoTime();
        share(sample, pieces);
        double sampleBytes = (double) sample * PIECE_BYTES;
        SHARING.noteTrial(
            (middle - start) / sampleBytes,
            (System.nanoTime() - middle) / (source.byteSize() - sampleBytes));
      }
    }
  }

  private void share(long first, long end) {
    Workers.forEachRange(end - first, 1, (from, to) -> copy(first + from, first + to));
  }

  private void copy(long first, long end) {
    for (long piece = first; piece < end; piece++) {
      long at = piece * PIECE_BYTES;
      MemorySegment.copy(source, at, target, at, Math.min(PIECE_BYTES, source.byteSize() - at));
    }
  }
}
