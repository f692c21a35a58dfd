package dev.ferry.spark;

import java.io.Serializable;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructField;
import scala.collection.Iterator;
import scala.collection.Seq;

/**
 * An input or an output. Its <i>width</i> is the number of elements in each row's value.
 *
 * @param position where it is in a row of the result
 */
record DeviceColumn(String name, int position, Form form, Element element) implements Serializable {
  /** What one row holds. */
  enum Form {
    NUMBER,
    ARRAY,
    VECTOR
  }

  static DeviceColumn of(StructField field, int position) {
    DataType type = field.dataType();
    if (MlVectors.isVector(type)) {
      return new DeviceColumn(field.name(), position, Form.VECTOR, Element.FLOAT64);
    }
    DataType inner = type instanceof ArrayType array ? array.elementType() : type;
    Optional<Element> element = Element.of(inner);
    if (element.isEmpty()) {
      throw new IllegalArgumentException(
          "Column '%s' is of type %s, which a device cannot hold. %s"
              .formatted(field.name(), type.simpleString(), advice(inner)));
    }
    Form form = type instanceof ArrayType ? Form.ARRAY : Form.NUMBER;
    return new DeviceColumn(field.name(), position, form, element.get());
  }

  private static String advice(DataType type) {
    return switch (type) {
      case DecimalType _ -> "Use double in place of decimal, with a cast.";
      case ArrayType _ -> "Use an array of one level, as flatten() gives.";
      default ->
          "Use boolean, tinyint, smallint, int, bigint, float or double, an array of one of those,"
              + " or a vector of org.apache.spark.ml.linalg.";
    };
  }

  long[] extents(long rows, int width) {
    return form == Form.NUMBER ? new long[] {rows} : new long[] {rows, width};
  }

  int widthOf(Object value) {
    return switch (form) {
      case NUMBER -> 1;
      case ARRAY -> ((Seq<?>) value).length();
      case VECTOR -> MlVectors.length(value);
    };
  }

  /** Writes one row's elements, and returns the index of the first that is null, or else -1. */
  int write(Object value, MemorySegment target, long start) {
    switch (form) {
      case NUMBER -> element.write(value, target, start);
      case VECTOR -> MlVectors.write(value, target, start);
      case ARRAY -> {
        Iterator<?> elements = ((Seq<?>) value).iterator();
        for (int i = 0; elements.hasNext(); i++) {
          Object each = elements.next();
          if (each == null) {
            return i;
          }
          element.write(each, target, start + i);
        }
      }
    }
    return -1;
  }

  Object read(MemorySegment source, long row, int width) {
    return switch (form) {
      case NUMBER -> element.read(source, row);
      case ARRAY -> element.readArray(source, row * width, width);
      case VECTOR -> MlVectors.dense((double[]) element.readArray(source, row * width, width));
    };
  }
}
