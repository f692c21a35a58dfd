package dev.ferry.blas;

import dev.ferry.Stream;
import dev.ferry.Term3;

/** Products as lambdas, with one item for each element of the target. */
final class Portable implements Multiplier {
  @Override
  public String name() {
    return "portable";
  }

  @Override
  public <T> void multiply(Stream stream, Product<T> product) {
    if (Panels.suit(stream.device().info(), product)) {
      Panels.multiply(stream, product, part -> inPlace(stream, part));
    } else {
      inPlace(stream, product);
    }
  }

  @Override
  public <T> void scale(Stream stream, Product<T> product) {
    Arithmetic<T> math = product.arithmetic();
    T beta = product.beta();
    Cells<T> target = Cells.of(product.c());
    Term3<T> old = target.reader();
    Cells.Writer<T> fresh = target.writer();
    stream.forEach(
        product.count(),
        product.rows(),
        product.columns(),
        (p, i, j) -> fresh.set(p, i, j, math.times(beta, old.at(p, i, j))));
  }

  /** One launch, which reads the operands where they lie. */
  private static <T> void inPlace(Stream stream, Product<T> product) {
    Arithmetic<T> math = product.arithmetic();
    Term3<T> left = Cells.operand(product.a(), product.opA());
    Term3<T> right = Cells.operand(product.b(), product.opB());
    Cells.Writer<T> result = Cells.result(product);
    long depth = product.depth();
    stream.forEach(
        product.count(),
        product.rows(),
        product.columns(),
        (p, i, j) -> {
          T sum = math.zero();
          for (long l = 0; l < depth; l++) {
            sum = math.plus(sum, math.times(left.at(p, i, l), right.at(p, l, j)));
          }
          result.set(p, i, j, sum);
        });
  }
}
