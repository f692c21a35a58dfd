package dev.ferry.spark;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.ferry.DataType;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.ShortType;

/** The types that Spark and Ferry both have, and how their values move to and from memory. */
enum Element {
  BOOL,
  INT8,
  INT16,
  INT32,
  INT64,
  FLOAT32,
  FLOAT64;

  static Optional<Element> of(org.apache.spark.sql.types.DataType type) {
    return Optional.ofNullable(
        switch (type) {
          case BooleanType _ -> BOOL;
          case ByteType _ -> INT8;
          case ShortType _ -> INT16;
          case IntegerType _ -> INT32;
          case LongType _ -> INT64;
          case FloatType _ -> FLOAT32;
          case DoubleType _ -> FLOAT64;
          default -> null;
        });
  }

  DataType<?> type() {
    return switch (this) {
      case BOOL -> DataType.BOOL;
      case INT8 -> DataType.INT8;
      case INT16 -> DataType.INT16;
      case INT32 -> DataType.INT32;
      case INT64 -> DataType.INT64;
      case FLOAT32 -> DataType.FLOAT32;
      case FLOAT64 -> DataType.FLOAT64;
    };
  }

  void write(Object value, MemorySegment target, long index) {
    switch (this) {
      case BOOL -> target.set(JAVA_BYTE, index, (byte) ((Boolean) value ? 1 : 0));
      case INT8 -> target.set(JAVA_BYTE, index, (Byte) value);
      case INT16 -> target.setAtIndex(JAVA_SHORT, index, (Short) value);
      case INT32 -> target.setAtIndex(JAVA_INT, index, (Integer) value);
      case INT64 -> target.setAtIndex(JAVA_LONG, index, (Long) value);
      case FLOAT32 -> target.setAtIndex(JAVA_FLOAT, index, (Float) value);
      case FLOAT64 -> target.setAtIndex(JAVA_DOUBLE, index, (Double) value);
    }
  }

  Object read(MemorySegment source, long index) {
    return switch (this) {
      case BOOL -> source.get(JAVA_BYTE, index) != 0;
      case INT8 -> source.get(JAVA_BYTE, index);
      case INT16 -> source.getAtIndex(JAVA_SHORT, index);
      case INT32 -> source.getAtIndex(JAVA_INT, index);
      case INT64 -> source.getAtIndex(JAVA_LONG, index);
      case FLOAT32 -> source.getAtIndex(JAVA_FLOAT, index);
      case FLOAT64 -> source.getAtIndex(JAVA_DOUBLE, index);
    };
  }

  /** Returns {@code length} elements from {@code start} on, as a Java array of primitives. */
  Object readArray(MemorySegment source, long start, int length) {
    long size = type().byteSize();
    MemorySegment elements = source.asSlice(start * size, length * size);
    return switch (this) {
      case BOOL -> {
        boolean[] flags = new boolean[length];
        for (int i = 0; i < length; i++) {
          flags[i] = elements.get(JAVA_BYTE, i) != 0;
        }
        yield flags;
      }
      case INT8 -> elements.toArray(JAVA_BYTE);
      case INT16 -> elements.toArray(JAVA_SHORT);
      case INT32 -> elements.toArray(JAVA_INT);
      case INT64 -> elements.toArray(JAVA_LONG);
      case FLOAT32 -> elements.toArray(JAVA_FLOAT);
      case FLOAT64 -> elements.toArray(JAVA_DOUBLE);
    };
  }
}
