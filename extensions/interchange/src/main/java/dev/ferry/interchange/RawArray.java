package dev.ferry.interchange;

import dev.ferry.HostArray;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;

/** An array whose bytes lie as they are in a file, from {@code position} on. */
record RawArray(Encoding encoding, FileChannel channel, long position) implements StoredArray {
  /**
   * The most that is mapped at once, since it counts as resident. A new array that is filled from
   * front to back in copies as large as this is not zeroed first.
   */
  static final long WINDOW_BYTES = 1 << 30;

  @Override
  public void copyTo(Stream stream, NdArray<?> target) throws IOException {
    boolean suitsMapping =
        target.byteSize() > Pump.SLOT_BYTES && encoding.order().equals(ByteOrder.nativeOrder());
    if (!suitsMapping || !tryMapped(stream, target)) {
      channel.position(position);
      Pump.read(stream, encoding, this::fill, target);
    }
  }

  /**
   * Copies straight from the page cache. Not every file system maps, and a page that has gone is an
   * {@link InternalError} with no cause. Plain reads then either work or say what is wrong.
   */
  private <T> boolean tryMapped(Stream stream, NdArray<T> target) {
    long at = position;
    for (NdArray<T> piece : Pieces.of(target, encoding.layout(), WINDOW_BYTES)) {
      // Shared, so that Ferry's threads can copy it together.
      try (Arena arena = Arena.ofShared()) {
        MemorySegment bytes =
            channel.map(FileChannel.MapMode.READ_ONLY, at, piece.byteSize(), arena);
        stream.copy(HostArray.of(piece.type(), bytes).reshape(piece.extents()), piece);
      } catch (IOException | UnsupportedOperationException | InternalError e) {
        return false;
      }
      at += piece.byteSize();
    }
    return true;
  }

  private void fill(ByteBuffer buffer) throws IOException {
    while (buffer.hasRemaining()) {
      if (channel.read(buffer) < 0) {
        throw new BadFileException("the file was truncated while it was being read");
      }
    }
  }
}
