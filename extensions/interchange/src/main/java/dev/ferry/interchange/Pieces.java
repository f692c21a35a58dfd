package dev.ferry.interchange;

import dev.ferry.Layout;
import dev.ferry.NdArray;
import java.util.ArrayList;
import java.util.List;

/** Cuts a view into smaller ones that follow each other in a file, each in row-major order. */
final class Pieces {
  private Pieces() {}

  /** Returns at least one piece, so that an empty view still gets the checks of a copy. */
  static <T> List<NdArray<T>> of(NdArray<T> view, Layout layout, long maxBytes) {
    List<NdArray<T>> pieces = new ArrayList<>();
    cut(layout == Layout.COLUMN_MAJOR ? view.transpose() : view, maxBytes, pieces);
    return pieces;
  }

  private static <T> void cut(NdArray<T> view, long maxBytes, List<NdArray<T>> pieces) {
    if (view.byteSize() <= maxBytes) {
      pieces.add(view);
      return;
    }
    NdArray<T> rows = view.isContiguous(Layout.ROW_MAJOR) ? view.reshape(view.length()) : view;
    long count = rows.extent(0);
    long step = maxBytes / (rows.byteSize() / count);
    for (long row = 0; row < count; row += Math.max(step, 1)) {
      NdArray<T> part =
          step == 0 ? rows.select(0, row) : rows.slice(0, row, Math.min(row + step, count));
      cut(part, maxBytes, pieces);
    }
  }
}
