package dev.ferry.mpi;

import static java.util.Objects.requireNonNull;

import dev.ferry.Access;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.Layout;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import dev.ferry.mpi.Buffers.Buffer;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;

/**
 * Turns a view into the row-major bytes that MPI takes, for the length of a call that waits. A
 * library that can read device memory would be given it here.
 */
final class Staging {
  /** Below this, a copy costs less than holding the array. */
  private static final long IN_PLACE_BYTES = 8192;

  private static final HostArray<Byte> NOTHING =
      HostArray.of(new byte[0]).named("a message between ranks");

  private final Buffers buffers;

  Staging(Buffers buffers) {
    this.buffers = buffers;
  }

  /** Gives the elements of {@code source} to {@code reader}. */
  <T> void read(Stream stream, NdArray<T> source, Consumer<MemorySegment> reader) {
    if (source instanceof HostPinnedArray<T> pinned && goesInPlace(pinned)) {
      inPlace(stream, pinned.withAccess(Access.READ_ONLY), reader);
      return;
    }
    try (Buffer buffer = buffers.take(source.byteSize())) {
      MemorySegment bytes = buffer.slice(0, source.byteSize());
      stream.copy(source, like(source, bytes));
      reader.accept(bytes);
    }
  }

  /** Lets {@code writer} supply the elements of {@code target}. It throws before it writes. */
  <T> void write(Stream stream, NdArray<T> target, Consumer<MemorySegment> writer) {
    if (target instanceof HostPinnedArray<T> pinned && goesInPlace(pinned)) {
      inPlace(stream, pinned, writer);
      return;
    }
    try (Buffer buffer = buffers.take(target.byteSize())) {
      MemorySegment bytes = buffer.slice(0, target.byteSize());
      writer.accept(bytes);
      stream.copy(like(target, bytes), target);
    }
  }

  /** Lets {@code editor} change a copy of the elements of {@code view}, and puts that back. */
  <T> void update(Stream stream, NdArray<T> view, Consumer<MemorySegment> editor) {
    try (Buffer buffer = buffers.take(view.byteSize())) {
      MemorySegment bytes = buffer.slice(0, view.byteSize());
      HostArray<T> copy = like(view, bytes);
      stream.copy(view, copy);
      editor.accept(bytes);
      stream.copy(copy, view);
    }
  }

  /** A virtual thread inside a native call would keep its carrier from the others. */
  private static boolean goesInPlace(HostPinnedArray<?> view) {
    return view.byteSize() >= IN_PLACE_BYTES
        && view.isContiguous(Layout.ROW_MAJOR)
        && view.access() != Access.WRITE_ONLY
        && !Thread.currentThread().isVirtual();
  }

  private static void inPlace(Stream stream, HostArray<?> view, Consumer<MemorySegment> user) {
    // A copy would come after the stream's work and the events that it waits for.
    stream.synchronize();
    MemorySegment bytes = view.segment();
    Hold.during(bytes, () -> user.accept(bytes));
  }

  private static <T> HostArray<T> like(NdArray<T> view, MemorySegment bytes) {
    HostArray<T> line = HostArray.of(view.type(), bytes);
    return view.rank() == 1 ? line : line.reshape(view.extents());
  }

  /** Throws what a copy would if the stream is closed or records, or its device has failed. */
  static void checkUsable(Stream stream) {
    requireNonNull(stream, "stream").copy(NOTHING, NOTHING);
  }

  /** Throws unless {@code view} is open and may be sent. */
  static void checkReadable(NdArray<?> view) {
    check(view, Access.WRITE_ONLY, "read");
  }

  /** Throws unless {@code view} is open and may be received into. */
  static void checkWritable(NdArray<?> view) {
    check(view, Access.READ_ONLY, "written");
  }

  private static void check(NdArray<?> view, Access forbidden, String use) {
    // Making a view throws if the array is closed.
    var _ = requireNonNull(view, "view").withAccess(view.access());
    if (view.access() == forbidden) {
      throw new IllegalArgumentException(
          "'%s' is %s, and cannot be %s".formatted(view.name(), forbidden, use));
    }
  }
}
