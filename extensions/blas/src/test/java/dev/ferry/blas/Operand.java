package dev.ferry.blas;

import dev.ferry.DataType;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.HostArray;
import dev.ferry.NdArray;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** A view of a device array, and the same view of its shadow. Its neighbours are NaN. */
record Operand<T>(
    DeviceArray<T> whole, DeviceArray<T> view, HostArray<T> wholeShadow, HostArray<T> shadow) {
  /** How a view lies in an array of {@code length} elements. */
  record Plan<T>(long length, UnaryOperator<NdArray<T>> view) {
    static <T> Plan<T> dense(long offset, long... extents) {
      long length = Arrays.stream(extents).reduce(1, Math::multiplyExact);
      return new Plan<>(offset + length, whole -> whole.subBuffer(offset, length).reshape(extents));
    }

    /** Every other element, so that no axis has a stride of 1. */
    static <T> Plan<T> stepped(long... extents) {
      long[] pairs = Arrays.copyOf(extents, extents.length + 1);
      pairs[extents.length] = 2;
      Plan<T> block = dense(1, pairs);
      return new Plan<>(block.length, whole -> block.view.apply(whole).select(extents.length, 1));
    }

    /** Any order of the axes, with margins, steps and an offset, or without. */
    static <T> Plan<T> random(RandomGenerator random, long... extents) {
      int rank = extents.length;
      List<Integer> order = new ArrayList<>(IntStream.range(0, rank).boxed().toList());
      boolean keepsBatchOutermost = rank == 3 && random.nextInt(3) > 0;
      Collections.shuffle(order.subList(keepsBatchOutermost ? 1 : 0, rank), random);
      boolean isDense = random.nextInt(3) == 0;
      long[] from = new long[rank];
      long[] step = new long[rank];
      long[] stored = new long[rank];
      for (int axis = 0; axis < rank; axis++) {
        from[axis] = isDense ? 0 : random.nextInt(3);
        step[axis] = isDense || random.nextInt(3) > 0 ? 1 : random.nextInt(2, 4);
        long margin = isDense ? 0 : random.nextInt(3);
        stored[order.indexOf(axis)] = from[axis] + extents[axis] * step[axis] + margin;
      }
      Plan<T> block = dense(random.nextBoolean() ? 0 : random.nextInt(1, 6), stored);
      return new Plan<>(
          block.length + 3,
          whole -> {
            int[] axes = IntStream.range(0, rank).map(order::indexOf).toArray();
            NdArray<T> view = block.view.apply(whole).permute(axes);
            for (int axis = 0; axis < rank; axis++) {
              long to = from[axis] + extents[axis] * step[axis];
              view = view.slice(axis, from[axis], to, step[axis]);
            }
            return view;
          });
    }
  }

  static <T> Operand<T> of(Device device, DataType<T> type, Plan<T> plan, Supplier<T> values) {
    HostArray<T> wholeShadow = host(type, plan.length());
    device.defaultStream().fill(wholeShadow, Numbers.of(type, Double.NaN, Double.NaN));
    HostArray<T> shadow = (HostArray<T>) plan.view().apply(wholeShadow);
    for (long position = 0; position < shadow.length(); position++) {
      shadow.set(index(shadow, position), values.get());
    }
    DeviceArray<T> whole = device.uploadStream().copyOf(wholeShadow);
    return new Operand<>(whole, (DeviceArray<T>) plan.view().apply(whole), wholeShadow, shadow);
  }

  static <T> HostArray<T> host(DataType<T> type, long length) {
    return HostArray.of(type, MemorySegment.ofArray(new byte[(int) length * type.byteSize()]));
  }

  /** Returns the coordinates of a position in row-major order. */
  static long[] index(NdArray<?> array, long position) {
    long[] index = array.extents();
    long rest = position;
    for (int axis = index.length - 1; axis >= 0; axis--) {
      index[axis] = rest % array.extent(axis);
      rest /= array.extent(axis);
    }
    return index;
  }

  HostArray<T> download() {
    HostArray<T> actual = host(whole.type(), whole.length());
    whole.device().downloadStream().copy(whole, actual);
    return actual;
  }

  @Override
  public String toString() {
    return Arrays.toString(view.extents())
        + " by "
        + IntStream.range(0, view.rank()).mapToObj(view::stride).toList();
  }
}
