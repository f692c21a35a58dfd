package dev.ferry.tck.rules;

import static dev.ferry.DataType.COMPLEX128;
import static dev.ferry.DataType.COMPLEX64;
import static dev.ferry.DataType.FLOAT32;
import static dev.ferry.DataType.FLOAT64;
import static dev.ferry.DataType.INT16;
import static dev.ferry.DataType.INT32;
import static dev.ferry.tck.rig.Rig.MIB;

import dev.ferry.ComplexDouble;
import dev.ferry.ComplexFloat;
import dev.ferry.DataType;
import dev.ferry.tck.rig.Kind;
import dev.ferry.tck.rig.Rig;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Fills of every type and view. */
final class FillRules {
  @Rule("FILL-1")
  void fillWritesWholeElementsNotBytes(Rig rig, Kind kind) {
    rig.fill(rig.noise(kind, INT32, 33).subBuffer(1, 31), 1);
    byte[] distinct = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
    rig.fill(
        rig.noise(kind, COMPLEX128, 9).subBuffer(1, 7),
        COMPLEX128.read(MemorySegment.ofArray(distinct), 0));
    rig.assertMatchesShadow();
  }

  @Rule("FILL-1")
  void fillKeepsExactBits(Rig rig, Kind kind) {
    for (int bits : new int[] {0x80000000, 0x7fc12345, 0xffc00001, 0x7f800001, 0xffa00000, 1}) {
      rig.fill(rig.noise(kind, FLOAT32, 5), Float.intBitsToFloat(bits));
    }
    for (long bits :
        new long[] {
          Long.MIN_VALUE, 0x7ff8123456789abcL, 0x7ff0000000000001L, 1, 0x0101010101010100L
        }) {
      rig.fill(rig.noise(kind, FLOAT64, 5), Double.longBitsToDouble(bits));
    }
    rig.fill(rig.noise(kind, COMPLEX64, 5), new ComplexFloat(0f, -0f));
    rig.fill(rig.noise(kind, COMPLEX128, 5), new ComplexDouble(2.5, 2.5));
    rig.assertMatchesShadow();
  }

  @Rule("FILL-1")
  void fillCoversAnyViewOfAnyType(Rig rig, Kind kind) {
    for (DataType<?> type : DataType.values()) {
      for (String view :
          List.of(
              "-",
              "select:0:17",
              "sub:1:255",
              "slice:0:3:600:7",
              "sub:5:600 reshape:C:20:30 slice:1:3:20:1",
              "sub:1:630 reshape:F:7:9:10 slice:0:1:6:1 slice:1:0:9:2 permute:2:0:1")) {
        fill(rig, kind, type, 640, view);
      }
      fill(rig, kind, type, 3 * 3 * 3 * 3 * 3 * 3 * 3 * 3, everyOtherOfRankEight());
    }
  }

  private static String everyOtherOfRankEight() {
    return "reshape:C"
        + ":3".repeat(8)
        + IntStream.range(0, 8)
            .mapToObj(" slice:%s:0:3:2"::formatted)
            .collect(Collectors.joining());
  }

  @Rule("FILL-1")
  void largeFillReachesItsLastByte(Rig rig, Kind kind) {
    for (DataType<?> type : List.of(INT16, FLOAT64, COMPLEX128)) {
      int length = rig.fit(5 * MIB) / type.byteSize();
      fill(rig, kind, type, length, "sub:1:" + (length - 2));
      fill(rig, kind, type, length, "slice:0:1:" + length + ":3");
    }
  }

  private static <T> void fill(Rig rig, Kind kind, DataType<T> type, int length, String view) {
    rig.fill(rig.noise(kind, type, length).view(view), rig.value(type));
    rig.assertMatchesShadowAndClear();
  }
}
