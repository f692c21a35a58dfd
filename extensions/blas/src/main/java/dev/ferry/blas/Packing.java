package dev.ferry.blas;

import dev.ferry.DeviceArray;
import dev.ferry.blas.spi.Library;
import dev.ferry.blas.spi.Matrix;
import dev.ferry.blas.spi.Matrix.Form;

/** Describes views as BLAS does, and makes dense copies of those that it cannot describe. */
final class Packing {
  private final Scratch scratch;
  private final Library library;

  Packing(Scratch scratch, Library library) {
    this.scratch = scratch;
    this.library = library;
  }

  <T> Matrix<T> input(DeviceArray<T> view, boolean isConjugated) {
    int row = view.rank() - 2;
    Form byColumns = isConjugated ? Form.CONJUGATED : Form.PLAIN;
    Form byRows = isConjugated ? Form.CONJUGATE_TRANSPOSED : Form.TRANSPOSED;
    boolean takesColumns = !isConjugated || library.takesConjugated();
    if (takesColumns && hasLines(view, row, row + 1)) {
      return describe(view, byColumns);
    }
    if (hasLines(view, row + 1, row)) {
      return describe(view, byRows);
    }
    return takesColumns && !Product.leansToRows(view)
        ? describe(Product.transpose(scratch.rowMajorCopy(Product.transpose(view))), byColumns)
        : describe(scratch.rowMajorCopy(view), byRows);
  }

  <T> DeviceArray<T> vector(DeviceArray<T> view) {
    return step(view, 0) <= Integer.MAX_VALUE ? view : scratch.rowMajorCopy(view);
  }

  /** Returns the product's target if BLAS can write it, and otherwise what to copy to it after. */
  <T> DeviceArray<T> target(Product<T> product) {
    DeviceArray<T> view = product.c();
    int row = view.rank() - 2;
    if (row < 0 ? step(view, 0) <= Integer.MAX_VALUE : hasLines(view, row, row + 1)) {
      return view;
    }
    DeviceArray<T> turned = Product.transpose(view);
    return Product.transpose(
        product.readsTarget()
            ? scratch.rowMajorCopy(turned)
            : scratch.zeros(view.type(), turned.extents()));
  }

  /** Describes a view that lies as {@code form} says. */
  static <T> Matrix<T> describe(DeviceArray<T> view, Form form) {
    int row = view.rank() - 2;
    long leading = form.isTransposed() ? leading(view, row + 1, row) : leading(view, row, row + 1);
    long batchStride = row == 1 && view.extent(0) > 1 ? view.stride(0) : 0;
    return new Matrix<>(view, form, Math.toIntExact(leading), batchStride);
  }

  /** Returns an axis's stride, or 1 if it has no neighbours, whose stride may be anything. */
  static long step(DeviceArray<?> view, int axis) {
    return view.extent(axis) == 1 ? 1 : view.stride(axis);
  }

  /** Returns whether the view is gapless lines along {@code inner}, a 32-bit distance apart. */
  private static boolean hasLines(DeviceArray<?> view, int inner, int outer) {
    return step(view, inner) == 1 && leading(view, inner, outer) <= Integer.MAX_VALUE;
  }

  /** BLAS checks the distance between lines even if there is only one. */
  private static long leading(DeviceArray<?> view, int inner, int outer) {
    return view.extent(outer) == 1 ? view.extent(inner) : view.stride(outer);
  }
}
