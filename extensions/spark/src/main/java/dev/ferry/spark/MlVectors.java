package dev.ferry.spark;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import java.lang.foreign.MemorySegment;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.UserDefinedType;

/** All use of MLlib, whose classes are then loaded only for a frame that has a vector. */
final class MlVectors {
  private MlVectors() {}

  static boolean isVector(DataType type) {
    return type instanceof UserDefinedType<?> defined
        && defined.userClass().getName().equals("org.apache.spark.ml.linalg.Vector");
  }

  static int length(Object vector) {
    return ((Vector) vector).size();
  }

  /** Returns how many values are stored, which for a sparse vector is less than its length. */
  static int stored(Object vector) {
    return ((Vector) vector).numActives();
  }

  static void write(Object vector, MemorySegment target, long start) {
    double[] values = ((Vector) vector).toArray();
    MemorySegment.copy(values, 0, target, JAVA_DOUBLE, start * Double.BYTES, values.length);
  }

  static Object dense(double[] values) {
    return Vectors.dense(values);
  }
}
