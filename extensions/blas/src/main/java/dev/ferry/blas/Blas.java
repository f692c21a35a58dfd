package dev.ferry.blas;

import static java.util.Objects.requireNonNull;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceInfo;
import dev.ferry.Stream;
import java.util.Optional;

/**
 * Matrix products on one device, for {@code FLOAT32}, {@code FLOAT64}, {@code COMPLEX64} and {@code
 * COMPLEX128}.
 *
 * {@snippet :
 * Blas blas = Blas.of(device);
 * blas.gemm(stream, 1.0, a, b.transpose(), 0.0, c);
 * }
 *
 * <p>An operand is any view: of either layout, transposed, offset, strided or empty. A product is
 * ordered like any other operation, by the arrays that it reads and writes. It does not wait,
 * except that a library on cpu runs during the call. Every argument is checked before anything is
 * written.
 *
 * <p>Any number of threads may share a {@code Blas}. It needs no closing, because a library's
 * handles belong to the device.
 */
public final class Blas {
  private final Device device;
  private final Multiplier multiplier;

  Blas(Device device, Multiplier multiplier) {
    this.device = requireNonNull(device, "device");
    this.multiplier = multiplier;
  }

  /**
   * Returns the products of the vendor's library for {@code device} if one is installed, and
   * otherwise {@link #portable}. A library's last bits are its own. It does not wait.
   *
   * @throws IllegalArgumentException if a property such as {@code ferry.blas.cublas} names a
   *     library that cannot be used
   */
  public static Blas of(Device device) {
    return new Blas(device, Choice.of(requireNonNull(device, "device").info()).multiplier());
  }

  /**
   * Returns products that are written as Java lambdas, need no library, and give the same bits on
   * every backend and for every layout. Each element's sum starts from zero and adds the products
   * in index order. The element is then {@code alpha * sum + beta * old}, or {@code alpha * sum} if
   * {@code beta} is zero. With no terms, or an alpha of zero, it is {@code beta * old}. It does not
   * wait.
   */
  public static Blas portable(Device device) {
    return new Blas(device, new Portable());
  }

  /**
   * Returns the {@link #name} that {@link #of} would have on {@code device}, which need not be
   * open. It throws as that does, and does not wait.
   */
  public static String nameFor(DeviceInfo device) {
    return Choice.of(device).multiplier().name();
  }

  /**
   * Returns why {@link #of} would be the portable one on {@code device}, if it would. It throws as
   * that does, and does not wait.
   */
  public static Optional<String> fallbackReason(DeviceInfo device) {
    return Choice.of(device).fallbackReason();
  }

  /**
   * Returns "portable", or the library's name followed by its version if it tells one, such as
   * "cuBLAS 13.1.0". It does not wait.
   */
  public String name() {
    return multiplier.name();
  }

  /**
   * Does {@code gemm(stream, alpha, a, Op.NONE, b, Op.NONE, beta, c)}. It waits only for a library
   * on cpu.
   */
  public <T> void gemm(
      Stream stream, T alpha, DeviceArray<T> a, DeviceArray<T> b, T beta, DeviceArray<T> c) {
    gemm(stream, alpha, a, Op.NONE, b, Op.NONE, beta, c);
  }

  /**
   * Sets {@code c} to {@code alpha * opA(a) * opB(b) + beta * c}. The extents are {@code [m, k]},
   * {@code [k, n]} and {@code [m, n]}. Three arrays of rank 3 are a batch, with one such product
   * for each index of axis 0. If {@code beta} is zero then {@code c} is not read, and if {@code
   * alpha} is zero then {@code a} and {@code b} are not. It waits only for a library on cpu.
   *
   * @throws IllegalArgumentException if the type is not one of the four; the ranks or extents do
   *     not match; {@code c} shares a byte with {@code a} or {@code b}; an array's access forbids
   *     its use; or the stream or an array is another device's
   * @throws IllegalStateException if the stream or an array is closed, an open loan conflicts with
   *     the product, or a library's product is being recorded
   * @throws UnsupportedOperationException if the device lacks a {@link dev.ferry.Capability} that
   *     the portable product needs
   * @throws dev.ferry.DeviceOutOfMemoryException if there is no room to pack a view, or for the
   *     library's own needs. Before it throws that, it waits for the work on cached memory, and
   *     frees it.
   * @throws dev.ferry.DeviceException if the library or the device has failed. Then {@code c} may
   *     be partly written.
   */
  public <T> void gemm(
      Stream stream,
      T alpha,
      DeviceArray<T> a,
      Op opA,
      DeviceArray<T> b,
      Op opB,
      T beta,
      DeviceArray<T> c) {
    run(stream, Routine.GEMM, new Product<>(alpha, a, opA, b, opB, beta, c));
  }

  /**
   * Does {@code gemv(stream, alpha, a, Op.NONE, x, beta, y)}. It waits only for a library on cpu.
   */
  public <T> void gemv(
      Stream stream, T alpha, DeviceArray<T> a, DeviceArray<T> x, T beta, DeviceArray<T> y) {
    gemv(stream, alpha, a, Op.NONE, x, beta, y);
  }

  /**
   * Sets {@code y} to {@code alpha * opA(a) * x + beta * y}. The extents are {@code [m, k]}, {@code
   * [k]} and {@code [m]}. It reads, waits and throws as {@link #gemm(Stream, Object, DeviceArray,
   * Op, DeviceArray, Op, Object, DeviceArray) gemm} does.
   */
  public <T> void gemv(
      Stream stream,
      T alpha,
      DeviceArray<T> a,
      Op opA,
      DeviceArray<T> x,
      T beta,
      DeviceArray<T> y) {
    run(stream, Routine.GEMV, new Product<>(alpha, a, opA, x, Op.NONE, beta, y));
  }

  private <T> void run(Stream stream, Routine routine, Product<T> product) {
    routine.check(device, stream, product);
    boolean addsNothing = product.depth() == 0 || product.arithmetic().isZero(product.alpha());
    if (product.c().length() == 0 || (addsNothing && !product.readsTarget())) {
      stream.fill(product.c(), product.arithmetic().zero());
    } else if (addsNothing) {
      multiplier.scale(stream, product);
    } else {
      multiplier.multiply(stream, product);
    }
  }

  @Override
  public String toString() {
    return name() + " on " + device.info();
  }
}
