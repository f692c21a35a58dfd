package dev.ferry.runtime.plan;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.DataType;
import dev.ferry.HostArray;
import dev.ferry.Layout;
import dev.ferry.internal.Shape;
import dev.ferry.internal.View;
import java.lang.foreign.MemorySegment;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Overlaps against sets that hold each byte of each view. */
class OverlapTest {
  private static final List<DataType<?>> TYPES =
      List.of(DataType.INT8, DataType.INT16, DataType.INT32);

  private static Shape randomShape(Random random, DataType<?> type) {
    long[] extents = random.longs(random.nextInt(4), 1, 8).toArray();
    long length = Shape.dense(1, 0, Layout.ROW_MAJOR, extents).length();
    HostArray<?> view =
        HostArray.of(type, MemorySegment.ofArray(new int[400]))
            .subBuffer(random.nextInt(random.nextBoolean() ? 2 : 12), length)
            .reshape(Layout.values()[random.nextInt(2)], extents);
    for (int axis = 0; axis < extents.length; axis++) {
      long from = random.nextBoolean() ? 0 : random.nextLong(extents[axis]);
      view = view.slice(axis, from, extents[axis], random.nextInt(1, 4));
    }
    return View.of(view, "view").shape();
  }

  private static BitSet bytesOf(Shape shape) {
    BitSet bytes = new BitSet();
    for (long element = 0; element < shape.length(); element++) {
      long offset = shape.byteOffset();
      long rest = element;
      for (int axis = 0; axis < shape.rank(); axis++) {
        offset += rest % shape.extent(axis) * shape.stride(axis) * shape.elementBytes();
        rest /= shape.extent(axis);
      }
      bytes.set((int) offset, (int) offset + shape.elementBytes());
    }
    return bytes;
  }

  @Test
  void answersAreThoseOfTheSets() {
    Random random = new Random(1);
    int interleaved = 0;
    int same = 0;
    for (int round = 0; round < 40_000; round++) {
      Shape a = randomShape(random, TYPES.get(random.nextInt(3)));
      Shape b = randomShape(random, TYPES.get(random.nextInt(3)));
      BitSet first = bytesOf(a);
      BitSet second = bytesOf(b);
      assertEquals(first.intersects(second), Overlap.sharesAByte(a, b), () -> a + " and " + b);
      interleaved += a.overlaps(b) && !first.intersects(second) ? 1 : 0;
      if (a.elementBytes() == b.elementBytes()) {
        assertEquals(first.equals(second), Overlap.isSameBytes(a, b), () -> a + " and " + b);
        same += first.equals(second) ? 1 : 0;
      }
    }
    assertTrue(interleaved > 1_000 && same > 100, interleaved + " interleaved, " + same + " same");
  }

  /** A search through every pair of rows would not end. */
  @Test
  void hugeViewsThatInterleaveAreToldApart() {
    long side = 1L << 20;
    HostArray<Byte> all =
        HostArray.of(DataType.INT8, MemorySegment.NULL.reinterpret(side * side * side))
            .reshape(side, side, side);
    for (int axis = 0; axis < 3; axis++) {
      Shape even = View.of(all.slice(axis, 0, side, 2), "even").shape();
      Shape odd = View.of(all.slice(axis, 1, side, 2), "odd").shape();
      Shape thirds = View.of(all.slice(axis, 1, side, 3), "thirds").shape();
      Shape low = View.of(all.slice(axis, 0, side / 2), "low").shape();
      Shape high = View.of(all.slice(axis, side / 2, side), "high").shape();
      assertFalse(Overlap.sharesAByte(even, odd));
      assertFalse(Overlap.sharesAByte(low, high));
      assertTrue(Overlap.sharesAByte(even, thirds));
    }
  }
}
