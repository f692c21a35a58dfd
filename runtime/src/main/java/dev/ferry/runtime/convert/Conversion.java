package dev.ferry.runtime.convert;

import dev.ferry.Capability;
import dev.ferry.DataType;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceInfo;
import dev.ferry.HostArray;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import dev.ferry.internal.PlainStorage;
import dev.ferry.internal.View;
import dev.ferry.runtime.device.PinnedStorage;
import dev.ferry.runtime.plan.Overlap;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * One call of {@code convert} (LAMBDA-7). Two of the device's own arrays need one kernel. Anything
 * else goes piece by piece through buffers: on the device if it has room and can do the casts, and
 * otherwise on the host.
 *
 * @param <S> the Java type of the source's elements
 * @param <T> the Java type of the target's
 */
public final class Conversion<S, T> {
  /** Gives Ferry's own arrays, which count as nobody's used memory. */
  public interface Buffers {
    /** Returns a new array of rank 1, or null if the device has no room. */
    <E> @Nullable DeviceArray<E> tryAllocate(DataType<E> type, long length);
  }

  private static final long PIECE_ELEMENTS = 1 << 21;

  private final Stream stream;
  private final Buffers buffers;
  private final Format<S> from;
  private final Format<T> to;
  private final boolean isOnDevice;

  private Conversion(Stream stream, Buffers buffers, DataType<S> source, DataType<T> target) {
    this.stream = stream;
    this.buffers = buffers;
    from = Format.of(source);
    to = Format.of(target);
    DeviceInfo device = stream.device().info();
    isOnDevice = device.supports(Capability.KERNELS) && device.supports(needs(source, target));
  }

  /** Returns what a device needs to do the casts itself. */
  public static Capability needs(DataType<?> source, DataType<?> target) {
    return isDouble(source) || isDouble(target) ? Capability.FLOAT64_KERNELS : Capability.KERNELS;
  }

  /**
   * Returns whether a device that can do the casts needs no buffers for these arrays of its own.
   */
  public static boolean isOneLaunch(View<?, ?, ?> source, View<?, ?, ?> target) {
    return source.length() > 0
        && source instanceof DeviceArray<?>
        && target instanceof DeviceArray<?>
        && !mayOverlap(source, target)
        && (source.rank() <= 3 || source.shape().sharesLayoutWith(target.shape()));
  }

  /** Copies between arrays of different types, on a stream that this thread may use. */
  public static <S, T> void convert(
      Stream stream, Buffers buffers, View<S, ?, ?> source, View<T, ?, ?> target) {
    check(source, target);
    if (source.length() > 0) {
      new Conversion<>(stream, buffers, source.type(), target.type()).run(source, target);
    }
  }

  /** Throws unless {@code source} can be converted to {@code target}. */
  public static void check(View<?, ?, ?> source, View<?, ?, ?> target) {
    source.checkReadable();
    target.checkWritable();
    if (!source.shape().hasExtentsOf(target.shape())) {
      throw new IllegalArgumentException(
          "convert needs equal extents, but the source is %s and the target is %s"
              .formatted(source, target));
    }
    if (isComplex(source.type()) && !isComplex(target.type())) {
      throw new IllegalArgumentException(
          "convert would lose the imaginary parts of %s in %s. Use forEach with re(), im() or abs()"
              .formatted(source, target));
    }
  }

  private static boolean isComplex(DataType<?> type) {
    return type == DataType.COMPLEX64 || type == DataType.COMPLEX128;
  }

  private static boolean isDouble(DataType<?> type) {
    return type == DataType.FLOAT64 || type == DataType.COMPLEX128;
  }

  private void run(View<S, ?, ?> source, View<T, ?, ?> target) {
    if (mayOverlap(source, target)) {
      throughBuffers(source, target);
    } else if (source.shape().sharesLayoutWith(target.shape())) {
      inPieces(source.subBuffer(0, source.length()), target.subBuffer(0, target.length()));
    } else {
      inPieces(source, target);
    }
  }

  private static boolean mayOverlap(View<?, ?, ?> source, View<?, ?, ?> target) {
    if (source.storage() == target.storage()) {
      return Overlap.sharesAByte(source.shape(), target.shape());
    }
    return hostBytes(source) instanceof MemorySegment a
        && hostBytes(target) instanceof MemorySegment b
        && a.asOverlappingSlice(b).isPresent();
  }

  /** The same host memory may have been wrapped twice. */
  private static @Nullable MemorySegment hostBytes(View<?, ?, ?> view) {
    if (view.storage() instanceof PinnedStorage pinned) {
      return pinned.block().segment();
    }
    return view.storage() instanceof PlainStorage plain ? plain.bytes() : null;
  }

  private void inPieces(NdArray<S> source, NdArray<T> target) {
    if (source.rank() <= 3
        && own(source) instanceof DeviceArray<S> s
        && own(target) instanceof DeviceArray<T> t) {
      launch(s, t);
    } else if (source.length() <= PIECE_ELEMENTS) {
      throughBuffers(source, target);
    } else {
      int axis = 0;
      while (source.extent(axis) == 1) {
        axis++;
      }
      long extent = source.extent(axis);
      long step = Math.max(1, PIECE_ELEMENTS / (source.length() / extent));
      for (long start = 0; start < extent; start += step) {
        long end = Math.min(extent, start + step);
        inPieces(source.slice(axis, start, end), target.slice(axis, start, end));
      }
    }
  }

  private <E> @Nullable DeviceArray<E> own(NdArray<E> array) {
    return isOnDevice && array instanceof DeviceArray<E> it && it.device() == stream.device()
        ? it
        : null;
  }

  /** The lambdas capture locals, because a named module would not let its fields be read. */
  private void launch(DeviceArray<S> source, DeviceArray<T> target) {
    Format<S> in = from;
    Format<T> out = to;
    long[] n = source.extents();
    switch (n.length) {
      case 1 -> stream.forEach(n[0], i -> target.set(i, in.cast(source.get(i), out)));
      case 2 ->
          stream.forEach(n[0], n[1], (i, j) -> target.set(i, j, in.cast(source.get(i, j), out)));
      default ->
          stream.forEach(
              n[0],
              n[1],
              n[2],
              (i, j, k) -> target.set(i, j, k, in.cast(source.get(i, j, k), out)));
    }
  }

  private void throughBuffers(NdArray<S> source, NdArray<T> target) {
    long length = source.length();
    try (DeviceArray<S> in = isOnDevice ? buffers.tryAllocate(source.type(), length) : null;
        DeviceArray<T> out = in == null ? null : buffers.tryAllocate(target.type(), length)) {
      if (in == null || out == null) {
        onHost(source, target);
        return;
      }
      stream.copy(source, in.reshape(source.extents()));
      launch(in, out);
      stream.copy(out.reshape(target.extents()), target);
    }
  }

  private void onHost(NdArray<S> source, NdArray<T> target) {
    DataType<S> sourceType = source.type();
    DataType<T> targetType = target.type();
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment in = arena.allocate(source.byteSize());
      MemorySegment out = arena.allocate(target.byteSize());
      stream.copy(source, HostArray.of(sourceType, in).reshape(source.extents()));
      for (long i = 0; i < source.length(); i++) {
        S value = sourceType.read(in, i * sourceType.byteSize());
        targetType.write(out, i * targetType.byteSize(), from.cast(value, to));
      }
      stream.copy(HostArray.of(targetType, out).reshape(target.extents()), target);
    }
  }
}
