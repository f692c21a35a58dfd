package dev.ferry.mpi;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ferry.DataType;
import dev.ferry.NdArray;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;

/**
 * The first part of a message: its type, its extents, and either its elements or the tag with which
 * they follow. MPI accepts a short message in silence, and cannot tell a matrix from its transpose.
 */
record Envelope(MemorySegment bytes) {
  private static final int TYPE = 0;
  private static final int RANK = 4;
  private static final int BODY_TAG = 8;
  private static final int EXTENTS = 16;

  static final int HEADER_BYTES = EXTENTS + 8 * Long.BYTES;

  /** It fits what the libraries send without a handshake. */
  static final int BYTES = 2048;

  static final int MAX_ENCLOSED_BYTES = BYTES - HEADER_BYTES;

  /** In place of a tag: the elements are inside. */
  static final int ENCLOSED = -1;

  private static final List<DataType<?>> TYPES = DataType.values();

  void write(NdArray<?> view, int bodyTag) {
    bytes.set(JAVA_INT, TYPE, TYPES.indexOf(view.type()));
    bytes.set(JAVA_INT, RANK, view.rank());
    bytes.set(JAVA_INT, BODY_TAG, bodyTag);
    for (int axis = 0; axis < view.rank(); axis++) {
      bytes.set(JAVA_LONG, EXTENTS + (long) axis * Long.BYTES, view.extent(axis));
    }
  }

  boolean suits(NdArray<?> view) {
    boolean same = type() == view.type() && bytes.get(JAVA_INT, RANK) == view.rank();
    for (int axis = 0; same && axis < view.rank(); axis++) {
      same = bytes.get(JAVA_LONG, EXTENTS + (long) axis * Long.BYTES) == view.extent(axis);
    }
    return same;
  }

  int bodyTag() {
    return bytes.get(JAVA_INT, BODY_TAG);
  }

  long bodyBytes() {
    return Arrays.stream(extents()).reduce(type().byteSize(), (a, b) -> a * b);
  }

  /** Returns the type and extents, as in {@code FLOAT64[3, 4]}. */
  String contents() {
    return type() + Arrays.toString(extents());
  }

  private DataType<?> type() {
    return TYPES.get(bytes.get(JAVA_INT, TYPE));
  }

  private long[] extents() {
    return bytes.asSlice(EXTENTS, (long) bytes.get(JAVA_INT, RANK) * Long.BYTES).toArray(JAVA_LONG);
  }
}
