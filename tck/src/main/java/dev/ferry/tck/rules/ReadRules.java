package dev.ferry.tck.rules;

import static dev.ferry.Access.READ_WRITE;
import static dev.ferry.Access.WRITE_ONLY;
import static dev.ferry.Capability.INTEROP;
import static dev.ferry.DataType.BFLOAT16;
import static dev.ferry.DataType.BOOL;
import static dev.ferry.DataType.COMPLEX64;
import static dev.ferry.DataType.FLOAT16;
import static dev.ferry.DataType.FLOAT32;
import static dev.ferry.DataType.FLOAT64;
import static dev.ferry.DataType.INT16;
import static dev.ferry.DataType.INT32;
import static dev.ferry.DataType.UINT16;
import static dev.ferry.DataType.UINT32;
import static dev.ferry.DataType.UINT64;
import static dev.ferry.DataType.UINT8;
import static dev.ferry.Layout.COLUMN_MAJOR;
import static dev.ferry.tck.rig.Expectations.refuses;
import static dev.ferry.tck.rig.Kind.DEVICE;
import static dev.ferry.tck.rig.Kind.PINNED;
import static dev.ferry.tck.rules.Steps.computed;
import static dev.ferry.tck.rules.Steps.hold;
import static dev.ferry.tck.rules.Steps.recycled;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.primitives.Bytes;
import com.google.common.primitives.Doubles;
import com.google.common.primitives.Floats;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import com.google.common.primitives.Shorts;
import dev.ferry.ComplexFloat;
import dev.ferry.DataType;
import dev.ferry.DeviceArray;
import dev.ferry.Layout;
import dev.ferry.Loan;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import dev.ferry.tck.rig.Kind;
import dev.ferry.tck.rig.Pace;
import dev.ferry.tck.rig.Rig;
import dev.ferry.tck.rig.Shadowed;
import java.util.ArrayList;
import java.util.List;

/** Arrays as Java arrays, as text, and as copies with a layout. */
final class ReadRules {
  @Rule("READ-1")
  void javaArrayHasTheElementsInRowMajorOrder(Rig rig, Kind kind) {
    for (DataType<?> type : List.of(UINT8, BFLOAT16, INT32, UINT64, FLOAT32, FLOAT64)) {
      Shadowed<?> array = rig.noise(kind, type, COLUMN_MAJOR, 5, 6, 4);
      for (String steps :
          List.of("-", "transpose", "slice:1:1:6:2", "sub:7:1 select:0:0", "slice:0:2:2:1")) {
        Shadowed<?> view = array.view(steps);
        assertEquals(view.expected(), elements(view.array()), view::toString);
      }
    }
  }

  private static List<?> elements(NdArray<?> array) {
    return switch (array.type().name()) {
      case "UINT8" -> Bytes.asList(array.toByteArray());
      case "BFLOAT16" -> Shorts.asList(array.toShortArray());
      case "INT32" -> Ints.asList(array.toIntArray());
      case "UINT64" -> Longs.asList(array.toLongArray());
      case "FLOAT32" -> new ArrayList<>(Floats.asList(array.toFloatArray()));
      default -> new ArrayList<>(Doubles.asList(array.toDoubleArray()));
    };
  }

  @Rule("READ-1")
  void javaArrayWaitsForItsOwnWorkAlone(Rig rig) {
    for (Kind kind : List.of(DEVICE, PINNED)) {
      Shadowed<Integer> array = rig.noise(kind, INT32, 50);
      Shadowed<Integer> source = rig.noise(DEVICE, INT32, 50);
      Shadowed<Integer> unrelated = rig.noise(DEVICE, INT32, 50);
      rig.copy(Pace.DELAYED.slowStream(rig, "slow"), source, array);
      assertEquals(array.expected(), elements(array.array()));
      rig.copy(hold(rig, rig.stream()), array, unrelated);
      assertEquals(array.expected(), elements(array.array()));
      rig.probe().release();
      assertArrayEquals(new int[301], recycled(rig, kind).array().toIntArray());
    }
  }

  @Rule("READ-1")
  void javaArrayNeedsTheMatchingType(Rig rig, Kind kind) {
    NdArray<Float> array = rig.noise(kind, FLOAT32, 3).array();
    refuses(IllegalArgumentException.class, array::toDoubleArray, "Double", FLOAT32);
    refuses(IllegalArgumentException.class, array::toIntArray, "Integer", FLOAT32);
    refuses(IllegalArgumentException.class, array.withAccess(WRITE_ONLY)::toFloatArray);
    refuses(IllegalArgumentException.class, array.withAccess(WRITE_ONLY)::preview);
  }

  /** The texts are what NumPy prints for the same arrays. */
  @Rule("READ-2")
  void previewIsLaidOutAsNumpysIs(Rig rig, Kind kind) {
    NdArray<Integer> numbers = computed(rig, kind, INT32, 2100, k -> k).array();
    assertEquals("[   0    1    2 ... 2097 2098 2099]", numbers.preview());
    assertEquals("7", numbers.select(0, 7).preview());
    assertEquals("[]", numbers.subBuffer(0, 0).reshape(3, 0).preview());
    assertEquals(
        """
        [ 0  1  2  3  4  5  6  7  8  9 10 11 12 13 14 15 16 17 18 19 20 21 22 23
         24 25 26 27 28 29]""",
        numbers.subBuffer(0, 30).preview());
    assertEquals(
        """
        [[[ 0  1  2]
          [ 3  4  5]]

         [[ 6  7  8]
          [ 9 10 11]]]""",
        numbers.subBuffer(0, 12).reshape(2, 2, 3).preview());
    assertEquals(
        """
        [[   0   70  140 ... 1890 1960 2030]
         [   1   71  141 ... 1891 1961 2031]
         [   2   72  142 ... 1892 1962 2032]
         ...
         [  67  137  207 ... 1957 2027 2097]
         [  68  138  208 ... 1958 2028 2098]
         [  69  139  209 ... 1959 2029 2099]]""",
        numbers.reshape(30, 70).transpose().preview());
  }

  @Rule("READ-2")
  void previewShowsValuesNotBits(Rig rig) {
    assertEquals("[255]", preview(rig, UINT8, (byte) -1));
    assertEquals("[65535]", preview(rig, UINT16, (short) -1));
    assertEquals("[4294967295]", preview(rig, UINT32, -1));
    assertEquals("[18446744073709551615]", preview(rig, UINT64, -1L));
    assertEquals("[true]", preview(rig, BOOL, true));
    assertEquals("[1.5]", preview(rig, FLOAT16, Float.floatToFloat16(1.5f)));
    assertEquals("[-2.0]", preview(rig, BFLOAT16, (short) 0xc000));
    assertEquals("[0.5-2.0j]", preview(rig, COMPLEX64, new ComplexFloat(0.5f, -2)));
  }

  private static <T> String preview(Rig rig, DataType<T> type, T value) {
    return computed(rig, DEVICE, type, 1, _ -> value).array().preview();
  }

  @Rule(value = "READ-2", needs = INTEROP)
  void previewTouchesOnlyTheCorners(Rig rig) {
    DeviceArray<Short> array = rig.allocate(INT16, 40, 50);
    String zeros = array.preview();
    try (Loan _ = rig.stream().lend(array.slice(0, 3, 37), READ_WRITE)) {
      assertEquals(zeros, array.preview());
    }
  }

  @Rule("ARRAY-5")
  void copyOfTakesAStreamAndALayout(Rig rig, Layout layout) {
    Shadowed<Integer> source = rig.noise(PINNED, INT32, COLUMN_MAJOR, 5, 7);
    Stream stream = hold(rig, rig.device().uploadStream());
    DeviceArray<Integer> same = rig.keep(stream.copyOf(source.array()));
    assertEquals(1, rig.device().counters().inFlight(), "Copies on the held stream");
    rig.probe().release();
    assertTrue(same.isContiguous(COLUMN_MAJOR), "It has the source's layout");
    for (DeviceArray<Integer> copy :
        List.of(
            rig.keep(stream.copyOf(same, layout)), rig.keep(rig.device().copyOf(same, layout)))) {
      assertTrue(copy.isContiguous(layout), "It has the layout that was asked for");
      assertEquals(source.expected(), elements(copy));
    }
  }
}
