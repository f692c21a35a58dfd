package dev.ferry.mpi;

import static dev.ferry.mpi.Reduction.MAX;
import static dev.ferry.mpi.Reduction.MIN;
import static dev.ferry.mpi.Reduction.SUM;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.ComplexDouble;
import dev.ferry.ComplexFloat;
import dev.ferry.DataType;
import java.lang.foreign.MemorySegment;
import org.junit.jupiter.api.Test;

class FoldTest {
  private static <T> T fold(DataType<T> type, Reduction reduction, T a, T b) {
    MemorySegment left = MemorySegment.ofArray(new long[4]).asSlice(0, 2L * type.byteSize());
    MemorySegment right = MemorySegment.ofArray(new long[4]).asSlice(0, 2L * type.byteSize());
    type.write(left, type.byteSize(), a);
    type.write(right, type.byteSize(), b);
    new Fold(type, reduction).apply(left, right, right);
    return type.read(right, type.byteSize());
  }

  @Test
  void integersWrapAndUnsignedOnesCountAsUnsigned() {
    assertEquals((byte) -128, fold(DataType.INT8, SUM, (byte) 127, (byte) 1));
    assertEquals((byte) -1, fold(DataType.UINT8, MAX, (byte) -1, (byte) 1));
    assertEquals((short) -1, fold(DataType.INT16, MIN, (short) 1, (short) -1));
    assertEquals((short) 1, fold(DataType.UINT16, MIN, (short) 1, (short) -1));
    assertEquals(1, fold(DataType.INT32, MAX, -1, 1));
    assertEquals(-1, fold(DataType.UINT32, MAX, -2, -1));
    assertEquals(Long.MIN_VALUE, fold(DataType.INT64, SUM, Long.MAX_VALUE, 1L));
    assertEquals(5L, fold(DataType.UINT64, MIN, Long.MIN_VALUE, 5L));
  }

  @Test
  void floatsFollowJava() {
    assertEquals(-0f, fold(DataType.FLOAT32, MIN, 0f, -0f));
    assertEquals(0.1f + 0.2f, fold(DataType.FLOAT32, SUM, 0.1f, 0.2f));
    assertEquals(Double.NaN, fold(DataType.FLOAT64, MAX, 1.0, Double.NaN));
    assertEquals(
        new ComplexFloat(4, -2),
        fold(DataType.COMPLEX64, SUM, new ComplexFloat(1, 2), new ComplexFloat(3, -4)));
    assertEquals(
        new ComplexDouble(4, -2),
        fold(DataType.COMPLEX128, SUM, new ComplexDouble(1, 2), new ComplexDouble(3, -4)));
  }

  @Test
  void everyNanThatComesOutIsTheUsualOne() {
    float oddFloat = Float.intBitsToFloat(0xffc01234);
    double oddDouble = Double.longBitsToDouble(0xfff8000000001234L);
    for (Reduction reduction : Reduction.values()) {
      assertEquals(
          0x7fc00000, Float.floatToRawIntBits(fold(DataType.FLOAT32, reduction, oddFloat, 1f)));
      assertEquals(
          0x7ff8000000000000L,
          Double.doubleToRawLongBits(fold(DataType.FLOAT64, reduction, 1.0, oddDouble)));
      assertEquals((short) 0x7e00, fold(DataType.FLOAT16, reduction, (short) 0xfe12, (short) 0));
      assertEquals((short) 0x7fc0, fold(DataType.BFLOAT16, reduction, (short) 0xffc1, (short) 0));
    }
  }

  /** Each sum is 1 and half a step, or 1 and one and a half. */
  @Test
  void sixteenBitFloatsRoundToEven() {
    assertEquals((short) 0x3c00, fold(DataType.FLOAT16, SUM, (short) 0x3c00, (short) 0x1000));
    assertEquals((short) 0x3c02, fold(DataType.FLOAT16, SUM, (short) 0x3c01, (short) 0x1000));
    assertEquals((short) 0x3f80, fold(DataType.BFLOAT16, SUM, (short) 0x3f80, (short) 0x3b80));
    assertEquals((short) 0x3f82, fold(DataType.BFLOAT16, SUM, (short) 0x3f81, (short) 0x3b80));
    assertEquals((short) 0xc000, fold(DataType.BFLOAT16, MIN, (short) 0xbf80, (short) 0xc000));
  }

  @Test
  void truthsJoinByAndAndOr() {
    assertEquals(false, fold(DataType.BOOL, MIN, true, false));
    assertEquals(true, fold(DataType.BOOL, MAX, false, true));
  }
}
