package dev.ferry.blas;

import static java.util.Objects.requireNonNull;

import dev.ferry.Access;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.Stream;

/** The two routines, and the checks that they make for every library. */
enum Routine {
  GEMM("gemm", "b", "c", "[m, k], [k, n] and [m, n], or one more extent before each for a batch"),
  GEMV("gemv", "x", "y", "[m, k], [k] and [m]");

  private final String label;
  private final String second;
  private final String target;
  private final String extents;

  Routine(String label, String second, String target, String extents) {
    this.label = label;
    this.second = second;
    this.target = target;
    this.extents = extents;
  }

  /** Throws what {@link Blas} says. A closed stream is found by the first operation on it. */
  <T> void check(Device device, Stream stream, Product<T> product) {
    if (requireNonNull(stream, "stream").device() != device) {
      throw refusal(
          "runs on %s, but stream '%s' is another device's", device.info(), stream.name());
    }
    requireNonNull(product.opA(), "opA");
    requireNonNull(product.opB(), "opB");
    checkArray(device, "a", product.a(), Access.WRITE_ONLY);
    checkArray(device, second, product.b(), Access.WRITE_ONLY);
    checkArray(device, target, product.c(), Access.READ_ONLY);
    checkTypes(product);
    if (!extentsMatch(product.a(), product.b(), product.c())) {
      throw refusal(
          "needs the extents %s, but a is %s, %s is %s and %s is %s",
          extents, product.a(), second, product.b(), target, product.c());
    }
    if (product.readsTarget() && product.c().access() == Access.WRITE_ONLY) {
      throw refusal("reads %s unless beta is 0, but %s is WRITE_ONLY", target, product.c());
    }
    checkApart(product.c(), "a", product.a());
    checkApart(product.c(), second, product.b());
  }

  private void checkArray(Device device, String role, DeviceArray<?> array, Access forbidden) {
    if (!requireNonNull(array, role).isOpen()) {
      throw new IllegalStateException("Array '" + array.name() + "' is closed");
    }
    if (array.device() != device) {
      throw refusal("runs on %s, but %s is another device's array", device.info(), array);
    }
    if (array.access() == forbidden) {
      String use = forbidden == Access.READ_ONLY ? "writes" : "reads";
      throw refusal("%s %s, but %s is %s", use, role, array, forbidden);
    }
  }

  private void checkTypes(Product<?> product) {
    if (product.a().type() != product.c().type()
        || product.b().type() != product.c().type()
        || !Arithmetic.TYPES.contains(product.c().type())) {
      throw refusal(
          "needs three arrays of one type, which is FLOAT32, FLOAT64, COMPLEX64 or COMPLEX128, but"
              + " a is %s, %s is %s and %s is %s. Use convert first",
          product.a(), second, product.b(), target, product.c());
    }
    checkScalar("alpha", product.alpha(), product.c());
    checkScalar("beta", product.beta(), product.c());
  }

  private void checkScalar(String role, Object value, DeviceArray<?> array) {
    Class<?> box = array.type().javaType();
    if (!box.isInstance(requireNonNull(value, role))) {
      throw refusal(
          "on %s needs a %s for %s, not the %s %s",
          array.type(), box.getSimpleName(), role, value.getClass().getSimpleName(), value);
    }
  }

  private boolean extentsMatch(DeviceArray<?> a, DeviceArray<?> b, DeviceArray<?> c) {
    if (this == GEMV) {
      return a.rank() == 2
          && b.rank() == 1
          && c.rank() == 1
          && a.extent(0) == c.extent(0)
          && a.extent(1) == b.extent(0);
    }
    int row = c.rank() - 2;
    return (row == 0 || row == 1)
        && a.rank() == c.rank()
        && b.rank() == c.rank()
        && (row == 0 || (a.extent(0) == c.extent(0) && b.extent(0) == c.extent(0)))
        && a.extent(row) == c.extent(row)
        && a.extent(row + 1) == b.extent(row)
        && b.extent(row + 1) == c.extent(row + 1);
  }

  private void checkApart(DeviceArray<?> written, String role, DeviceArray<?> read) {
    if (written.overlaps(read)) {
      throw refusal(
          "writes %s, which overlaps %s: %s and %s. Write to a separate array",
          target, role, written, read);
    }
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not among the dependencies.
  private IllegalArgumentException refusal(String format, Object... values) {
    return new IllegalArgumentException(label + " " + format.formatted(values));
  }
}
