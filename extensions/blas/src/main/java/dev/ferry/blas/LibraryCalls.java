package dev.ferry.blas;

import dev.ferry.DeviceArray;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.NativeAction;
import dev.ferry.NativeScope;
import dev.ferry.Stream;
import dev.ferry.blas.spi.Gemm;
import dev.ferry.blas.spi.Gemv;
import dev.ferry.blas.spi.Library;
import dev.ferry.blas.spi.Matrix;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;

/** Products by a native library. What is too large for its integers goes to the portable one. */
final class LibraryCalls implements Multiplier {
  /** Libraries round extents up and add them together in 32 bits, so this leaves them room. */
  private static final long MAX_EXTENT = 1_000_000_000;

  private final Library library;
  private final long maxExtent;

  LibraryCalls(Library library) {
    this(library, MAX_EXTENT);
  }

  LibraryCalls(Library library, long maxExtent) {
    this.maxExtent = maxExtent;
    this.library = library;
  }

  @Override
  public String name() {
    return library.name();
  }

  @Override
  public <T> void multiply(Stream stream, Product<T> product) {
    long longest =
        Math.max(
            Math.max(product.count(), product.depth()),
            Math.max(product.rows(), product.columns()));
    if (longest > maxExtent || !isTaken(stream, product)) {
      new Portable().multiply(stream, product);
    }
  }

  /** Libraries differ over empty sums, and a kernel may need a compiler. Zeros suit them all. */
  @Override
  public <T> void scale(Stream stream, Product<T> product) {
    long[] left = product.a().extents();
    long[] right = product.b().extents();
    left[left.length - 1] = 1;
    right[Math.max(0, right.length - 2)] = 1;
    try (Scratch scratch = new Scratch(stream)) {
      DeviceArray<T> a = scratch.zeros(product.c().type(), left);
      DeviceArray<T> b = scratch.zeros(product.c().type(), right);
      T one = product.arithmetic().one();
      multiply(stream, new Product<>(one, a, Op.NONE, b, Op.NONE, product.beta(), product.c()));
    }
  }

  private <T> boolean isTaken(Stream stream, Product<T> asked) {
    Product<T> product = Product.leansToRows(asked.c()) ? asked.transposed() : asked;
    try (Scratch scratch = new Scratch(stream)) {
      Packing packing = new Packing(scratch, library);
      Matrix<T> a = packing.input(product.a(), product.conjugatesA());
      boolean isVector = product.c().rank() == 1;
      DeviceArray<T> c = packing.target(product);
      boolean taken =
          isVector
              ? gemv(stream, product, a, packing.vector(product.b()), c)
              : gemm(stream, product, a, packing.input(product.b(), product.conjugatesB()), c);
      if (taken && c != product.c()) {
        stream.copy(c, product.c());
      }
      return taken;
    }
  }

  private <T> boolean gemm(
      Stream stream, Product<T> product, Matrix<T> a, Matrix<T> b, DeviceArray<T> c) {
    Gemm<T> call =
        new Gemm<>(
            (int) product.count(),
            (int) product.rows(),
            (int) product.columns(),
            (int) product.depth(),
            product.alpha(),
            a,
            b,
            product.beta(),
            Packing.describe(c, Matrix.Form.PLAIN));
    return call(stream, a.array(), b.array(), c, scope -> library.gemm(scope, call));
  }

  private <T> boolean gemv(
      Stream stream, Product<T> product, Matrix<T> a, DeviceArray<T> x, DeviceArray<T> y) {
    Gemv<T> call =
        new Gemv<>(
            (int) (a.form().isTransposed() ? product.depth() : product.rows()),
            (int) (a.form().isTransposed() ? product.rows() : product.depth()),
            product.alpha(),
            a,
            x,
            (int) Packing.step(x, 0),
            product.beta(),
            y,
            (int) Packing.step(y, 0));
    if (library.gemvAlwaysReadsTarget() && !product.readsTarget()) {
      // An input that is out on loan must be refused before the target changes.
      stream.interop(List.of(a.array(), x), List.of(y), _ -> {});
      stream.fill(y, product.arithmetic().zero());
    }
    return call(stream, a.array(), x, y, scope -> library.gemv(scope, call));
  }

  private static boolean call(
      Stream stream,
      DeviceArray<?> a,
      DeviceArray<?> b,
      DeviceArray<?> c,
      Predicate<NativeScope> routine) {
    AtomicBoolean taken = new AtomicBoolean();
    NativeAction action = scope -> taken.set(routine.test(scope));
    try {
      stream.interop(List.of(a, b), List.of(c), action);
    } catch (DeviceOutOfMemoryException e) {
      // The library allocates for itself, and cannot see what Ferry's pool holds.
      stream.device().trim();
      stream.interop(List.of(a, b), List.of(c), action);
    }
    return taken.get();
  }
}
