package dev.ferry.blas;

import dev.ferry.ComplexDouble;
import dev.ferry.ComplexFloat;
import dev.ferry.DataType;
import dev.ferry.DeviceArray;
import java.util.Set;

/**
 * The sums and products of one element type. A kernel that captures one is compiled for its class,
 * so one lambda serves all four types at no cost.
 */
interface Arithmetic<T> {
  Set<DataType<?>> TYPES =
      Set.of(DataType.FLOAT32, DataType.FLOAT64, DataType.COMPLEX64, DataType.COMPLEX128);

  /** Returns the arithmetic of one of the {@link #TYPES}. */
  @SuppressWarnings("unchecked") // Each type is paired with its own.
  static <T> Arithmetic<T> of(DataType<T> type) {
    Arithmetic<?> own;
    if (type == DataType.FLOAT32) {
      own = new Floats();
    } else if (type == DataType.FLOAT64) {
      own = new Doubles();
    } else {
      own = type == DataType.COMPLEX64 ? new ComplexFloats() : new ComplexDoubles();
    }
    return (Arithmetic<T>) own;
  }

  T zero();

  T one();

  T plus(T x, T y);

  T times(T x, T y);

  /** Returns whether {@code x} is zero of either sign. */
  boolean isZero(T x);

  /**
   * Returns new zeros of rank 3. Complex parts lie apart, since only then do kernels use vectors.
   */
  Cells<T> cells(Scratch scratch, long... extents);

  default T conjugate(T x) {
    return x;
  }

  default boolean isComplex() {
    return false;
  }

  /** Of {@code FLOAT32}. */
  final class Floats implements Arithmetic<Float> {
    @Override
    public Float zero() {
      return 0f;
    }

    @Override
    public Float one() {
      return 1f;
    }

    @Override
    public Float plus(Float x, Float y) {
      return x + y;
    }

    @Override
    public Float times(Float x, Float y) {
      return x * y;
    }

    @Override
    public Cells<Float> cells(Scratch scratch, long... extents) {
      return Cells.of(scratch.zeros(DataType.FLOAT32, extents));
    }

    @Override
    public boolean isZero(Float x) {
      return x == 0;
    }
  }

  /** Of {@code FLOAT64}. */
  final class Doubles implements Arithmetic<Double> {
    @Override
    public Double zero() {
      return 0.0;
    }

    @Override
    public Double one() {
      return 1.0;
    }

    @Override
    public Double plus(Double x, Double y) {
      return x + y;
    }

    @Override
    public Double times(Double x, Double y) {
      return x * y;
    }

    @Override
    public Cells<Double> cells(Scratch scratch, long... extents) {
      return Cells.of(scratch.zeros(DataType.FLOAT64, extents));
    }

    @Override
    public boolean isZero(Double x) {
      return x == 0;
    }
  }

  /** Of {@code COMPLEX64}. */
  final class ComplexFloats implements Arithmetic<ComplexFloat> {
    @Override
    public ComplexFloat zero() {
      return new ComplexFloat(0, 0);
    }

    @Override
    public ComplexFloat one() {
      return new ComplexFloat(1, 0);
    }

    @Override
    public ComplexFloat plus(ComplexFloat x, ComplexFloat y) {
      return x.plus(y);
    }

    @Override
    public ComplexFloat times(ComplexFloat x, ComplexFloat y) {
      return x.times(y);
    }

    @Override
    public Cells<ComplexFloat> cells(Scratch scratch, long... extents) {
      DeviceArray<Float> re = scratch.zeros(DataType.FLOAT32, extents);
      DeviceArray<Float> im = scratch.zeros(DataType.FLOAT32, extents);
      return new Cells<>(
          (p, i, j) -> new ComplexFloat(re.get(p, i, j), im.get(p, i, j)),
          (p, i, j, z) -> {
            re.set(p, i, j, z.re());
            im.set(p, i, j, z.im());
          });
    }

    @Override
    public boolean isZero(ComplexFloat x) {
      return x.re() == 0 && x.im() == 0;
    }

    @Override
    public ComplexFloat conjugate(ComplexFloat x) {
      return x.conjugate();
    }

    @Override
    public boolean isComplex() {
      return true;
    }
  }

  /** Of {@code COMPLEX128}. */
  final class ComplexDoubles implements Arithmetic<ComplexDouble> {
    @Override
    public ComplexDouble zero() {
      return new ComplexDouble(0, 0);
    }

    @Override
    public ComplexDouble one() {
      return new ComplexDouble(1, 0);
    }

    @Override
    public ComplexDouble plus(ComplexDouble x, ComplexDouble y) {
      return x.plus(y);
    }

    @Override
    public ComplexDouble times(ComplexDouble x, ComplexDouble y) {
      return x.times(y);
    }

    @Override
    public Cells<ComplexDouble> cells(Scratch scratch, long... extents) {
      DeviceArray<Double> re = scratch.zeros(DataType.FLOAT64, extents);
      DeviceArray<Double> im = scratch.zeros(DataType.FLOAT64, extents);
      return new Cells<>(
          (p, i, j) -> new ComplexDouble(re.get(p, i, j), im.get(p, i, j)),
          (p, i, j, z) -> {
            re.set(p, i, j, z.re());
            im.set(p, i, j, z.im());
          });
    }

    @Override
    public boolean isZero(ComplexDouble x) {
      return x.re() == 0 && x.im() == 0;
    }

    @Override
    public ComplexDouble conjugate(ComplexDouble x) {
      return x.conjugate();
    }

    @Override
    public boolean isComplex() {
      return true;
    }
  }
}
