package dev.ferry.interchange;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.ferry.DataType;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/**
 * Moves a view's elements from or to a sequence of bytes, through a ring of pinned slots: the host
 * works on one slot while the device copies the others.
 */
final class Pump<T> implements AutoCloseable {
  static final int SLOT_BYTES = 2 << 20;
  private static final int SLOTS = 4;

  /** Fills or drains all that remains of each buffer that it is given. */
  interface Bytes {
    void move(ByteBuffer buffer) throws IOException;
  }

  private final Stream stream;
  private final Encoding encoding;
  private final List<NdArray<T>> pieces;
  private final long slotLength;
  private final Arena arena = Arena.ofConfined();
  private final HostArray<T> ring;

  private Pump(Stream stream, Encoding encoding, NdArray<T> view) {
    this.stream = stream;
    this.encoding = encoding;
    slotLength = Math.min(view.length(), SLOT_BYTES / view.type().byteSize());
    pieces = Pieces.of(view, encoding.layout(), SLOT_BYTES);
    ring = allocateRing(view.type(), slotLength * Math.min(SLOTS, pieces.size()));
  }

  /** Sets the elements of {@code target} from the bytes that {@code source} gives. */
  static void read(Stream stream, Encoding encoding, Bytes source, NdArray<?> target)
      throws IOException {
    try (Pump<?> pump = new Pump<>(stream, encoding, target)) {
      pump.readFrom(source);
    }
  }

  /** Gives {@code target} the bytes of the elements of {@code source}. */
  static void write(Stream stream, Encoding encoding, NdArray<?> source, Bytes target)
      throws IOException {
    try (Pump<?> pump = new Pump<>(stream, encoding, source)) {
      pump.writeTo(target);
    }
  }

  private void readFrom(Bytes source) throws IOException {
    for (int i = 0; i < pieces.size(); i++) {
      HostArray<T> slot = slot(i);
      MemorySegment bytes = slot.segment();
      source.move(bytes.asByteBuffer());
      reorder(bytes);
      stream.copy(slot, pieces.get(i));
    }
    // Waits for the ring, or a file of many arrays could have any number of rings in flight.
    ring.segment();
  }

  private void writeTo(Bytes target) throws IOException {
    int queued = 0;
    for (int i = 0; i < pieces.size(); i++) {
      for (; queued < Math.min(i + SLOTS, pieces.size()); queued++) {
        stream.copy(pieces.get(queued), slot(queued));
      }
      MemorySegment bytes = slot(i).segment();
      reorder(bytes);
      target.move(bytes.asByteBuffer());
    }
  }

  /** Plain memory serves where there is nothing to overlap, or no room under the pinned limit. */
  private HostArray<T> allocateRing(DataType<T> type, long length) {
    try {
      return pieces.size() > 1 ? stream.device().allocatePinned(type, length) : plain(type, length);
    } catch (DeviceOutOfMemoryException noRoom) {
      return plain(type, length);
    }
  }

  private HostArray<T> plain(DataType<T> type, long length) {
    return HostArray.of(type, arena.allocate(length * type.byteSize(), type.byteSize()));
  }

  private HostArray<T> slot(int index) {
    NdArray<T> piece = pieces.get(index);
    return ring.subBuffer((index % SLOTS) * slotLength, piece.length()).reshape(piece.extents());
  }

  /** Turns the file's byte order into the machine's, or back. */
  private void reorder(MemorySegment bytes) {
    DataType<?> type = encoding.type();
    boolean isComplex = type == DataType.COMPLEX64 || type == DataType.COMPLEX128;
    int width = isComplex ? type.byteSize() / 2 : type.byteSize();
    if (width > 1 && !encoding.order().equals(ByteOrder.nativeOrder())) {
      ValueLayout word = width == 2 ? JAVA_SHORT : width == 4 ? JAVA_INT : JAVA_LONG;
      MemorySegment.copy(
          bytes, word.withOrder(encoding.order()), 0, bytes, word, 0, bytes.byteSize() / width);
    }
  }

  @Override
  public void close() {
    arena.close();
    if (ring instanceof HostPinnedArray<T> pinned) {
      pinned.close();
    }
  }
}
