package dev.ferry.blas;

import dev.ferry.DeviceArray;
import dev.ferry.Term3;
import java.io.Serializable;

/**
 * How a kernel reads and writes a batch of matrices, by matrix, row and column. A kernel that
 * captures these lambdas is compiled with them inlined.
 */
record Cells<T>(Term3<T> reader, Writer<T> writer) {
  /** Takes the value of one cell. */
  interface Writer<T> extends Serializable {
    void set(long matrix, long row, long column, T value);
  }

  /** A matrix is a batch of one, and a vector is a matrix of one column. */
  static <T> Cells<T> of(DeviceArray<T> array) {
    return switch (array.rank()) {
      case 1 -> new Cells<>((_, i, _) -> array.get(i), (_, i, _, x) -> array.set(i, x));
      case 2 -> new Cells<>((_, i, j) -> array.get(i, j), (_, i, j, x) -> array.set(i, j, x));
      default ->
          new Cells<>((p, i, j) -> array.get(p, i, j), (p, i, j, x) -> array.set(p, i, j, x));
    };
  }

  /** Returns the reader of {@code op(array)}. */
  static <T> Term3<T> operand(DeviceArray<T> array, Op op) {
    Arithmetic<T> math = Arithmetic.of(array.type());
    Term3<T> stored = of(array).reader();
    return op == Op.CONJUGATE && math.isComplex()
        ? (p, i, j) -> math.conjugate(stored.at(p, i, j))
        : stored;
  }

  /** Returns the writer that takes a cell's sum, and applies alpha and beta. */
  static <T> Writer<T> result(Product<T> product) {
    Arithmetic<T> math = product.arithmetic();
    T alpha = product.alpha();
    T beta = product.beta();
    Cells<T> target = of(product.c());
    Writer<T> fresh = target.writer();
    Term3<T> old = target.reader();
    return product.readsTarget()
        ? (p, i, j, sum) ->
            fresh.set(p, i, j, math.plus(math.times(alpha, sum), math.times(beta, old.at(p, i, j))))
        : (p, i, j, sum) -> fresh.set(p, i, j, math.times(alpha, sum));
  }
}
