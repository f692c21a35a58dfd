package dev.ferry.spark;

import java.util.Arrays;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DatetimeType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.SizeEstimator;
import org.jspecify.annotations.Nullable;
import scala.collection.Iterable;
import scala.collection.Iterator;
import scala.collection.Map;

/**
 * Estimates the bytes of Java heap that the values of one type take. Spark's own estimator walks
 * objects by reflection, which is too slow for every row, so it gets only the rare types.
 */
@FunctionalInterface
interface HeapSize {
  /** A small object, and the reference to it. */
  long BOX = 24;

  /** An object that holds a Java array, without the elements. */
  long HOLDER = 48;

  HeapSize BOXED = _ -> BOX;

  long ofPresent(Object value);

  default long of(@Nullable Object value) {
    return value == null ? BOX : ofPresent(value);
  }

  static HeapSize forType(DataType type) {
    if (MlVectors.isVector(type)) {
      return value -> HOLDER + (long) MlVectors.stored(value) * (Double.BYTES + Integer.BYTES);
    }
    return switch (type) {
      case DecimalType _ -> _ -> 2 * HOLDER;
      case NumericType _, BooleanType _, DatetimeType _ -> BOXED;
      // Most strings pass through as their bytes.
      case StringType _, BinaryType _ ->
          value ->
              value instanceof String text
                  ? HOLDER + 2L * text.length()
                  : BOX + ((byte[]) value).length;
      case ArrayType array -> {
        HeapSize element = forType(array.elementType());
        yield value -> element.ofAll((Iterable<?>) value);
      }
      case MapType map -> {
        HeapSize keys = forType(map.keyType());
        HeapSize values = forType(map.valueType());
        yield value ->
            keys.ofAll(((Map<?, ?>) value).keys()) + values.ofAll(((Map<?, ?>) value).values());
      }
      case StructType struct -> forRows(struct);
      default -> SizeEstimator::estimate;
    };
  }

  private static HeapSize forRows(StructType struct) {
    HeapSize[] fields =
        Arrays.stream(struct.fields())
            .map(field -> forType(field.dataType()))
            .toArray(HeapSize[]::new);
    return value -> {
      long bytes = HOLDER;
      for (int i = 0; i < fields.length; i++) {
        bytes += fields[i] == BOXED ? BOX : fields[i].of(((Row) value).get(i));
      }
      return bytes;
    };
  }

  private long ofAll(Iterable<?> values) {
    if (this == BOXED) {
      return HOLDER + BOX * values.size();
    }
    long bytes = HOLDER;
    for (Iterator<?> each = values.iterator(); each.hasNext(); ) {
      bytes += of(each.next());
    }
    return bytes;
  }
}
