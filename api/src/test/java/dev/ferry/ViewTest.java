package dev.ferry;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.internal.Shape;
import dev.ferry.internal.View;
import java.lang.foreign.MemorySegment;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;

/** View arithmetic against a model that lists every element, and against unbounded integers. */
@PropertyDefaults(tries = 2000)
class ViewTest {
  /** The storage position of each element, in row-major order of its index. */
  private record Model(long[] extents, List<Integer> positions) {
    Model pick(long[] newExtents, UnaryOperator<long[]> toOldIndex) {
      return new Model(
          newExtents,
          indices(newExtents).stream().map(index -> at(toOldIndex.apply(index))).toList());
    }

    int at(long[] index) {
      long flat = 0;
      for (int axis = 0; axis < index.length; axis++) {
        flat = flat * extents[axis] + index[axis];
      }
      return positions.get((int) flat);
    }

    Model permute(int[] axes) {
      return pick(
          Arrays.stream(axes).mapToLong(axis -> extents[axis]).toArray(),
          index -> {
            long[] old = new long[index.length];
            IntStream.range(0, index.length).forEach(k -> old[axes[k]] = index[k]);
            return old;
          });
    }

    Model slice(int axis, long from, long to, long step) {
      long[] sliced = extents.clone();
      sliced[axis] = to == from ? 0 : (to - from - 1) / step + 1;
      return pick(
          sliced,
          index -> {
            long[] old = index.clone();
            old[axis] = from + index[axis] * step;
            return old;
          });
    }

    boolean isRowMajor() {
      return IntStream.range(1, positions.size())
          .allMatch(k -> positions.get(k) == positions.get(k - 1) + 1);
    }
  }

  private static List<long[]> indices(long[] extents) {
    List<long[]> all = List.of(new long[extents.length]);
    for (int axis = 0; axis < extents.length; axis++) {
      List<long[]> longer = new ArrayList<>();
      for (long[] prefix : all) {
        for (long i = 0; i < extents[axis]; i++) {
          longer.add(prefix.clone());
          longer.getLast()[axis] = i;
        }
      }
      all = longer;
    }
    return all;
  }

  @Property(seed = "1")
  void chainsOfViewsReachTheElementsThatTheModelDoes(@ForAll long seed) {
    Random random = new Random(seed);
    long[] extents = random.longs(random.nextInt(5), 1, 6).toArray();
    int[] data = IntStream.range(0, indices(extents).size()).toArray();
    HostArray<Integer> view = HostArray.of(data).reshape(extents);
    Model model = new Model(extents, Arrays.stream(data).boxed().toList());
    for (int round = 0; round < 6 && view.rank() > 0; round++) {
      int axis = random.nextInt(view.rank());
      long extent = view.extent(axis);
      long from = random.nextLong(extent / 2 + 1);
      int kind = random.nextInt(3);
      if (kind == 0) {
        List<Integer> order = new ArrayList<>(IntStream.range(0, view.rank()).boxed().toList());
        Collections.shuffle(order, random);
        int[] axes = order.stream().mapToInt(Integer::intValue).toArray();
        view = view.permute(axes);
        model = model.permute(axes);
      } else if (kind == 1 || extent == 0) {
        long to = extent - random.nextLong((extent - from) / 2 + 1) * random.nextInt(2);
        long step =
            random.nextInt(8) == 0 ? Long.MAX_VALUE >> random.nextInt(8) : 1 + random.nextInt(3);
        view = view.slice(axis, from, to, step);
        model = model.slice(axis, from, to, step);
      } else {
        view = view.select(axis, from);
        long[] old = model.extents();
        long[] kept =
            IntStream.range(0, old.length).filter(k -> k != axis).mapToLong(k -> old[k]).toArray();
        model = new Model(kept, model.slice(axis, from, from + 1, 1).positions());
      }
      assertMatches(model, view);
    }
  }

  private static void assertMatches(Model model, HostArray<Integer> view) {
    assertArrayEquals(model.extents(), view.extents());
    assertEquals(model.positions(), indices(view.extents()).stream().map(view::get).toList());
    int rank = view.rank();
    Model reversed = model.permute(IntStream.range(0, rank).map(k -> rank - 1 - k).toArray());
    assertEquals(model.isRowMajor(), view.isContiguous(Layout.ROW_MAJOR));
    assertEquals(reversed.isRowMajor(), view.isContiguous(Layout.COLUMN_MAJOR));
    if (view.length() > 0) {
      Shape shape = View.of(view, "view").shape();
      assertEquals(4L * Collections.min(model.positions()), shape.byteOffset());
      assertEquals(4L * Collections.max(model.positions()) + 4, shape.byteEnd());
    }
  }

  @Provide
  Arbitrary<Long> extreme() {
    return Arbitraries.of(
            0L,
            1L,
            1L << 31,
            1L << 32,
            1L << 58,
            1L << 59,
            1L << 62,
            Long.MAX_VALUE,
            Long.MIN_VALUE)
        .flatMap(base -> Arbitraries.longs().between(-2, 2).map(delta -> base + delta));
  }

  @Provide
  Arbitrary<long[]> extremeExtents() {
    return extreme().array(long[].class).ofMaxSize(3);
  }

  /** No element of it is ever touched. */
  private static HostArray<Long> huge() {
    return HostArray.of(DataType.INT64, MemorySegment.NULL.reinterpret(1L << 62));
  }

  @Property(seed = "2")
  void aSubBufferIsAcceptedExactlyWhenItFits(
      @ForAll("extreme") long start, @ForAll("extreme") long length) {
    HostArray<Long> array = huge();
    BigInteger end = BigInteger.valueOf(start).add(BigInteger.valueOf(length));
    if (start < 0 || length < 0 || end.compareTo(BigInteger.valueOf(array.length())) > 0) {
      assertThrows(IndexOutOfBoundsException.class, () -> array.subBuffer(start, length));
    } else {
      Shape shape = View.of(array.subBuffer(start, length), "view").shape();
      assertEquals(end.longValueExact() * 8, shape.byteEnd());
    }
  }

  @Property(seed = "3")
  void slicesOfSlicesStayInsideTheArray(
      @ForAll("extreme") long from, @ForAll("extreme") long to, @ForAll("extreme") long step) {
    HostArray<Long> array = huge();
    if (step < 1) {
      assertThrows(IllegalArgumentException.class, () -> array.slice(0, from, to, step));
    } else if (from < 0 || to < from || to > array.length()) {
      assertThrows(IndexOutOfBoundsException.class, () -> array.slice(0, from, to, step));
    } else {
      HostArray<Long> once = array.slice(0, from, to, step);
      assertEquals(to == from ? 0 : (to - from - 1) / step + 1, once.length());
      HostArray<Long> twice = once.slice(0, once.length() / 2, once.length(), step);
      Shape shape = View.of(twice, "view").shape();
      assertTrue(shape.byteOffset() >= 0 && shape.spanBytes() >= shape.byteSize(), shape::toString);
      assertTrue(twice.length() == 0 || shape.byteEnd() <= to * 8, shape::toString);
    }
  }

  @Example
  void setTakesTheIndicesThatGetDoes() {
    long[] data = new long[24];
    HostArray<Long> cube = HostArray.of(data).reshape(2, 3, 4);
    cube.set(1, 0, 2, 7L);
    cube.select(0, 0).set(2, 1, 9L);
    assertEquals(7, data[14]);
    assertEquals(9, data[9]);
    assertThrows(IllegalArgumentException.class, () -> cube.set(1, 0, 5L));
  }

  @Property(seed = "4")
  void extentsAreAcceptedExactlyWhenTheirBytesFitALong(@ForAll("extremeExtents") long[] extents) {
    BigInteger bytes = BigInteger.valueOf(8);
    for (long extent : extents) {
      bytes = bytes.multiply(BigInteger.valueOf(Math.max(1, extent)));
    }
    if (Arrays.stream(extents).anyMatch(extent -> extent < 0) || bytes.bitLength() > 63) {
      assertThrows(
          IllegalArgumentException.class, () -> Shape.dense(8, 0, Layout.ROW_MAJOR, extents));
    } else {
      boolean empty = Arrays.stream(extents).anyMatch(extent -> extent == 0);
      assertEquals(
          empty ? 0 : bytes.longValueExact(),
          Shape.dense(8, 0, Layout.COLUMN_MAJOR, extents).spanBytes());
    }
  }
}
