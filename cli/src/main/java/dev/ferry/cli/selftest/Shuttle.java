package dev.ferry.cli.selftest;

import dev.ferry.DataType;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.Event;
import dev.ferry.HostPinnedArray;
import dev.ferry.Stream;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import java.time.Duration;
import java.util.Optional;

/** One half of a double buffer: a chunk's way from pinned memory to the device and back. */
final class Shuttle<T> implements AutoCloseable {
  /** Where a chunk starts in each array: odd, and all different, so that no error cancels out. */
  private static final long SENT_START = 1;

  private static final long RESIDENT_START = 3;
  private static final long RETURNED_START = 5;

  /** The elements that each array has beyond a chunk. */
  static final long MARGIN = RETURNED_START;

  /** A chunk that is on its way, with the events around each direction. */
  record Flight(
      long length, Event uploadStart, Event uploadEnd, Event downloadStart, Event downloadEnd) {
    Duration uploadTime() {
      return uploadEnd.elapsedSince(uploadStart);
    }

    Duration downloadTime() {
      return downloadEnd.elapsedSince(downloadStart);
    }
  }

  private final Device device;
  private final long capacity;
  private final HostPinnedArray<T> sent;
  private final DeviceArray<T> resident;
  private final HostPinnedArray<T> returned;

  Shuttle(Device device, DataType<T> type, long capacity) {
    this.device = device;
    this.capacity = capacity;
    sent = device.allocatePinned(type, capacity + MARGIN).named("sent");
    try {
      resident = device.allocate(type, capacity + MARGIN).named("resident");
      try {
        returned = device.allocatePinned(type, capacity + MARGIN).named("returned");
      } catch (RuntimeException e) {
        resident.close();
        throw e;
      }
    } catch (RuntimeException e) {
      sent.close();
      throw e;
    }
  }

  /**
   * Makes one trip, so that first use is not timed, and dirties the targets, so that lost zeros
   * show.
   */
  void prepare() {
    fly(capacity).downloadEnd().await();
    device.uploadStream().fill(resident.reinterpret(DataType.INT8), (byte) 0x5A);
    device.downloadStream().fill(returned.reinterpret(DataType.INT8), (byte) 0xA5);
    device.synchronize();
  }

  /** Reads the next chunk, if there is one, and queues its whole trip without waiting. */
  Optional<Flight> depart(ReadableByteChannel input) throws IOException {
    ByteBuffer buffer = sentBytes(capacity).asByteBuffer();
    int read = 0;
    while (read >= 0 && buffer.hasRemaining()) {
      read = input.read(buffer);
    }
    long length = buffer.position() / sent.type().byteSize();
    return length == 0 ? Optional.empty() : Optional.of(fly(length));
  }

  private Flight fly(long length) {
    // It goes up in two pieces and comes down in one, so an ignored offset shows.
    long head = (length / 3) | 1;
    Stream up = device.uploadStream();
    Event uploadStart = up.record();
    up.copy(sent.subBuffer(SENT_START, head), resident.subBuffer(RESIDENT_START, head));
    up.copy(
        sent.subBuffer(SENT_START + head, length - head),
        resident.subBuffer(RESIDENT_START + head, length - head));
    Event uploadEnd = up.record();

    // Ferry would order the download by itself; the wait keeps the upload out of its time.
    Stream down = device.downloadStream();
    down.waitFor(uploadEnd);
    Event downloadStart = down.record();
    down.copy(
        resident.subBuffer(RESIDENT_START, length), returned.subBuffer(RETURNED_START, length));
    return new Flight(length, uploadStart, uploadEnd, downloadStart, down.record());
  }

  MemorySegment sentBytes(long length) {
    return sent.subBuffer(SENT_START, length).segment();
  }

  /** Waits for the download. */
  MemorySegment returnedBytes(long length) {
    return returned.subBuffer(RETURNED_START, length).segment();
  }

  @Override
  public void close() {
    sent.close();
    resident.close();
    returned.close();
  }
}
