package dev.ferry.backend.opencl.checked;

/** One side of a rect call: where it starts, and the bytes between its rows and its slices. */
public record Rect(long byteOffset, long rowPitch, long slicePitch) {
  long x() {
    return byteOffset % rowPitch;
  }

  long y() {
    return byteOffset % slicePitch / rowPitch;
  }

  long z() {
    return byteOffset / slicePitch;
  }

  /** The size of both sides. */
  public record Size(long rowBytes, long rows, long slices) {}

  /**
   * Returns whether this is a box within a three-dimensional array. The specification asks for such
   * pitches, and a driver that hands the call to a copy engine may need the box not to wrap.
   */
  public boolean holds(Size size) {
    return slicePitch % rowPitch == 0
        && x() + size.rowBytes() <= rowPitch
        && y() + size.rows() <= slicePitch / rowPitch;
  }
}
