package dev.ferry.blas.spi;

import dev.ferry.DeviceArray;

/**
 * An operand as BLAS describes one: column-major matrices that start at the first element of {@code
 * array}. Distances count elements.
 *
 * @param array the view whose memory and offset the scope gives
 * @param form how a stored matrix becomes the operand
 * @param leading the distance between stored columns, which is at least their length
 * @param batchStride the distance between the matrices of a batch, and 0 if there is only one
 * @param <T> the Java type of one element
 */
public record Matrix<T>(DeviceArray<T> array, Form form, int leading, long batchStride) {
  /** What BLAS calls a transpose argument. Real types have only the first two. */
  public enum Form {
    /** The matrix as it is stored. */
    PLAIN,
    /** Its transpose. */
    TRANSPOSED,
    /** Its conjugate transpose. */
    CONJUGATE_TRANSPOSED,
    /** Its conjugate, which is given only to a library that {@link Library#takesConjugated}. */
    CONJUGATED;

    /** Returns whether the stored columns are the operand's rows. */
    public boolean isTransposed() {
      return this == TRANSPOSED || this == CONJUGATE_TRANSPOSED;
    }
  }
}
