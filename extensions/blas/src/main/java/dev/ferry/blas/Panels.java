package dev.ferry.blas;

import dev.ferry.DeviceArray;
import dev.ferry.DeviceInfo;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.Stream;
import dev.ferry.Term3;
import java.util.function.Consumer;

/**
 * The portable product, arranged for a processor's caches and vectors. The right operand is first
 * copied into narrow, gapless panels. The sums are the same, in the same order.
 */
final class Panels {
  /** A panel's row holds two of the widest vectors, which is what one step of a kernel covers. */
  private static final long ROW_BYTES = 128;

  /** Below these, the copies and the further launches cost more than they save. */
  private static final long MIN_SIDE = 16;

  private static final double MIN_PRODUCTS = 1 << 18;

  /** Up to this size, operands that already suit vectors stay in the cache as they are. */
  private static final double MAX_CACHED_PRODUCTS = 1 << 22;

  /** A product that would need more scratch memory than this is split. */
  private static final long MAX_BYTES = 16 << 20;

  /** Nor is it split into sides much shorter than this, since each part copies its operands. */
  private static final long MIN_SPLIT = 512;

  private Panels() {}

  static boolean suit(DeviceInfo device, Product<?> product) {
    double each = (double) product.rows() * product.columns() * product.depth();
    if (!device.backend().equals("cpu")
        || Math.min(product.depth(), Math.min(product.rows(), product.columns())) < MIN_SIDE
        || each * product.count() < MIN_PRODUCTS) {
      return false;
    }
    DeviceArray<?> right = byRows(product).b();
    boolean hasVectors = !product.arithmetic().isComplex() && right.stride(right.rank() - 1) == 1;
    return !hasVectors || each > MAX_CACHED_PRODUCTS;
  }

  /** Queues the product. A part that can have no scratch memory goes to {@code inPlace}. */
  static <T> void multiply(Stream stream, Product<T> product, Consumer<Product<T>> inPlace) {
    Product<T> byRows = byRows(product);
    if (scratchBytes(byRows) > MAX_BYTES) {
      claim(stream, byRows);
    }
    split(stream, byRows, inPlace);
  }

  /** Products of elements commute exactly, so the transposed work has the same bits. */
  private static <T> Product<T> byRows(Product<T> product) {
    return Product.leansToRows(product.c()) ? product : product.transposed();
  }

  /** Names the whole of each array, so that a loan on any part is refused before one is written. */
  private static <T> void claim(Stream stream, Product<T> product) {
    Term3<T> a = Cells.of(product.a()).reader();
    Term3<T> b = Cells.of(product.b()).reader();
    Cells.Writer<T> c = Cells.of(product.c()).writer();
    Arithmetic<T> math = product.arithmetic();
    long none = 0;
    stream.forEach(
        1,
        i -> {
          if (i < none) {
            c.set(0, 0, 0, math.times(a.at(0, 0, 0), b.at(0, 0, 0)));
          }
        });
  }

  private static <T> void split(Stream stream, Product<T> product, Consumer<Product<T>> inPlace) {
    int row = product.c().rank() - 2;
    long longest = Math.max(product.rows(), product.columns());
    if (scratchBytes(product) <= MAX_BYTES || (product.count() == 1 && longest <= MIN_SPLIT)) {
      whole(stream, product, inPlace);
      return;
    }
    int axis = product.count() > 1 ? 0 : product.rows() == longest ? row : row + 1;
    long extent = product.c().extent(axis);
    long half = axis < row ? extent / 2 : extent / 2 & -ROW_BYTES;
    split(stream, product.slice(axis, 0, half), inPlace);
    split(stream, product.slice(axis, half, extent), inPlace);
  }

  private static double scratchBytes(Product<?> product) {
    return (double) product.a().byteSize() + product.b().byteSize() + product.c().byteSize();
  }

  private static <T> void whole(Stream stream, Product<T> product, Consumer<Product<T>> inPlace) {
    Arithmetic<T> math = product.arithmetic();
    long count = product.count();
    long rows = product.rows();
    long columns = product.columns();
    long depth = product.depth();
    long width = ROW_BYTES * (math.isComplex() ? 2 : 1) / product.c().type().byteSize();
    long panels = Math.ceilDiv(columns, width);
    try (Scratch scratch = new Scratch(stream)) {
      DeviceArray<T> a;
      Cells<T> packed;
      Cells<T> sums;
      try {
        packed = math.cells(scratch, count * panels, depth, width);
        sums = math.cells(scratch, count, rows, panels * width);
        a = Product.leansToRows(product.a()) ? product.a() : scratch.rowMajorCopy(product.a());
      } catch (DeviceOutOfMemoryException | IllegalStateException e) {
        // Memory is short, or the stream is being recorded. Any other cause is thrown again.
        inPlace.accept(product);
        return;
      }
      Term3<T> right = Cells.operand(product.b(), product.opB());
      Cells.Writer<T> toPanels = packed.writer();
      stream.forEach(
          count * panels,
          depth,
          width,
          (q, l, j) -> {
            long column = q % panels * width + j;
            if (column < columns) {
              toPanels.set(q, l, j, right.at(q / panels, l, column));
            }
          });

      Term3<T> left = Cells.operand(a, product.opA());
      Term3<T> fromPanels = packed.reader();
      Cells.Writer<T> toSums = sums.writer();
      stream.forEach(
          count * panels,
          rows,
          width,
          (q, i, j) -> {
            long p = q / panels;
            T sum = math.zero();
            for (long l = 0; l < depth; l++) {
              sum = math.plus(sum, math.times(left.at(p, i, l), fromPanels.at(q, l, j)));
            }
            toSums.set(p, i, q % panels * width + j, sum);
          });

      Term3<T> fromSums = sums.reader();
      Cells.Writer<T> result = Cells.result(product);
      stream.forEach(count, rows, columns, (p, i, j) -> result.set(p, i, j, fromSums.at(p, i, j)));
    }
  }
}
