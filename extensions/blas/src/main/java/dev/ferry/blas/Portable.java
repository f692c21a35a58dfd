package dev.ferry.blas;

import dev.ferry.Body3;
import dev.ferry.DeviceArray;
import dev.ferry.Stream;
import dev.ferry.Term3;
import java.io.Serializable;

/** Products as lambdas, with one item for each element of the target. */
final class Portable implements Multiplier {
  /** Takes the value for one row and column of one matrix in a batch. */
  interface Sink<T> extends Serializable {
    void accept(long matrix, long row, long column, T value);
  }

  @Override
  public String name() {
    return "portable";
  }

  @Override
  public <T> void multiply(Stream stream, Product<T> product) {
    Arithmetic<T> math = product.arithmetic();
    Term3<T> left = operand(product.a(), product.opA(), math);
    Term3<T> right = operand(product.b(), product.opB(), math);
    Sink<T> sums = scaledInto(product);
    long depth = product.depth();
    Body3 element =
        (p, i, j) -> {
          T sum = math.zero();
          for (long l = 0; l < depth; l++) {
            sum = math.plus(sum, math.times(left.at(p, i, l), right.at(p, l, j)));
          }
          sums.accept(p, i, j, sum);
        };
    stream.forEach(product.count(), product.rows(), product.columns(), element);
  }

  private static <T> Sink<T> scaledInto(Product<T> product) {
    Arithmetic<T> math = product.arithmetic();
    T alpha = product.alpha();
    T beta = product.beta();
    Sink<T> target = writer(product.c());
    if (!product.readsTarget()) {
      return (p, i, j, sum) -> target.accept(p, i, j, math.times(alpha, sum));
    }
    Term3<T> old = reader(product.c());
    return (p, i, j, sum) ->
        target.accept(
            p, i, j, math.plus(math.times(alpha, sum), math.times(beta, old.at(p, i, j))));
  }

  private static <T> Term3<T> operand(DeviceArray<T> array, Op op, Arithmetic<T> math) {
    Term3<T> elements = reader(array);
    return op == Op.CONJUGATE && math.isComplex()
        ? (p, i, j) -> math.conjugate(elements.at(p, i, j))
        : elements;
  }

  /** A matrix is a batch of one, and a vector is a matrix of one column. */
  private static <T> Term3<T> reader(DeviceArray<T> array) {
    return switch (array.rank()) {
      case 1 -> (_, i, _) -> array.get(i);
      case 2 -> (_, i, j) -> array.get(i, j);
      default -> (p, i, j) -> array.get(p, i, j);
    };
  }

  private static <T> Sink<T> writer(DeviceArray<T> array) {
    return switch (array.rank()) {
      case 1 -> (_, i, _, value) -> array.set(i, value);
      case 2 -> (_, i, j, value) -> array.set(i, j, value);
      default -> (p, i, j, value) -> array.set(p, i, j, value);
    };
  }
}
