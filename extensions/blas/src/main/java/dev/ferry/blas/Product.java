package dev.ferry.blas;

import dev.ferry.DeviceArray;

/** The arguments of one call. In {@code gemv}, {@code b} and {@code c} have rank 1. */
record Product<T>(
    T alpha, DeviceArray<T> a, Op opA, DeviceArray<T> b, Op opB, T beta, DeviceArray<T> c) {
  Arithmetic<T> arithmetic() {
    return Arithmetic.of(c.type());
  }

  /** Returns the number of matrices in each operand. */
  long count() {
    return a.rank() == 3 ? a.extent(0) : 1;
  }

  long rows() {
    return a.extent(a.rank() - 2);
  }

  long columns() {
    return c.rank() == 1 ? 1 : c.extent(c.rank() - 1);
  }

  /** Returns the number of products in each element's sum. */
  long depth() {
    return a.extent(a.rank() - 1);
  }

  boolean readsTarget() {
    return !arithmetic().isZero(beta);
  }

  boolean conjugatesA() {
    return opA == Op.CONJUGATE && arithmetic().isComplex();
  }

  boolean conjugatesB() {
    return opB == Op.CONJUGATE && arithmetic().isComplex();
  }

  /** Returns the same work with the target's rows and columns exchanged: (ab)' = b'a'. */
  Product<T> transposed() {
    return new Product<>(alpha, transpose(b), opB, transpose(a), opA, beta, transpose(c));
  }

  /** Returns the work for the indices {@code [from, to)} of one axis of a target of matrices. */
  Product<T> slice(int axis, long from, long to) {
    DeviceArray<T> left = axis == c.rank() - 1 ? a : a.slice(axis, from, to);
    DeviceArray<T> right = axis == c.rank() - 2 ? b : b.slice(axis, from, to);
    return new Product<>(alpha, left, opA, right, opB, beta, c.slice(axis, from, to));
  }

  /** Returns the transpose of a matrix, or of each one in a batch. */
  static <T> DeviceArray<T> transpose(DeviceArray<T> matrices) {
    return matrices.rank() == 3 ? matrices.permute(0, 2, 1) : matrices.transpose();
  }

  /** Returns whether neighbours in a row lie closer together than neighbours in a column. */
  static boolean leansToRows(DeviceArray<?> matrices) {
    int last = matrices.rank() - 1;
    return last > 0
        && matrices.extent(last) > 1
        && (matrices.extent(last - 1) == 1 || matrices.stride(last) < matrices.stride(last - 1));
  }
}
