package dev.ferry.runtime.host;

/** One loop of a copy. Strides are in bytes. */
record Axis(long extent, long sourceStride, long targetStride) {
  /** Stands in for an axis that a plan does not have. */
  static final Axis UNIT = new Axis(1, 0, 0);

  /** Returns the loop over this axis's pieces of {@code size}, of which the last may be short. */
  Axis inPiecesOf(long size) {
    return new Axis(Math.ceilDiv(extent, size), sourceStride * size, targetStride * size);
  }

  /** Returns the length of piece number {@code piece}. */
  int lengthOf(long piece, int size) {
    return (int) Math.min(size, extent - piece * size);
  }
}
