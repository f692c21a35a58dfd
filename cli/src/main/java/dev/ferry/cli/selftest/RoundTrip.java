package dev.ferry.cli.selftest;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.ferry.DataType;
import dev.ferry.Device;
import dev.ferry.DeviceOptions;
import dev.ferry.cli.selftest.Shuttle.Flight;
import dev.ferry.cli.shell.Text;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.channels.ReadableByteChannel;
import java.time.Duration;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Moves a stream of any length to a device and back, checking a chunk while the next travels. */
final class RoundTrip {
  private static final long SMALL_CHUNK_BYTES = 256 << 10;
  private static final long LARGE_CHUNK_BYTES = 8 << 20;

  /** What came back, and the first byte of it that is wrong. */
  record Result(
      long byteSize,
      Duration upload,
      Duration download,
      String sha256,
      Optional<String> mismatch) {}

  private final Hasher digest = Hashing.sha256().newHasher();
  private long byteSize;
  private Duration upload = Duration.ZERO;
  private Duration download = Duration.ZERO;
  private @Nullable String mismatch;

  private RoundTrip() {}

  /**
   * Moves all of {@code input}, and tells {@code progress} how many bytes have come back.
   *
   * @param expectedBytes only a hint, since pipes and some files have no size
   */
  static <T> Result run(
      Device device,
      DataType<T> type,
      ReadableByteChannel input,
      long expectedBytes,
      LongConsumer progress)
      throws IOException {
    long capacity =
        Math.max(1, arrayBytes(device, expectedBytes) / type.byteSize() - Shuttle.MARGIN);
    RoundTrip trip = new RoundTrip();
    try (Shuttle<T> even = new Shuttle<>(device, type, capacity);
        Shuttle<T> odd = new Shuttle<>(device, type, capacity)) {
      even.prepare();
      odd.prepare();
      Shuttle<T> shuttle = even;
      Optional<Flight> flight = shuttle.depart(input);
      while (flight.isPresent()) {
        Shuttle<T> other = shuttle == even ? odd : even;
        Optional<Flight> next =
            flight.get().length() < capacity ? Optional.empty() : other.depart(input);
        trip.arrive(shuttle, flight.get());
        progress.accept(trip.byteSize);
        shuttle = other;
        flight = next;
      }
    }
    return new Result(
        trip.byteSize,
        trip.upload,
        trip.download,
        trip.digest.hash().toString(),
        Optional.ofNullable(trip.mismatch));
  }

  /** Two arrays of this size live on the device, and four are pinned. */
  private static long arrayBytes(Device device, long expectedBytes) {
    DeviceOptions limits = DeviceOptions.defaults();
    long room = Math.min(limits.memoryLimit() / 2, limits.pinnedLimit() / 4);
    room = Math.min(room, device.info().maxAllocationBytes() / 8);
    return Math.min(room, Math.clamp(expectedBytes / 3, SMALL_CHUNK_BYTES, LARGE_CHUNK_BYTES));
  }

  private void arrive(Shuttle<?> shuttle, Flight flight) {
    MemorySegment returned = shuttle.returnedBytes(flight.length());
    MemorySegment sent = shuttle.sentBytes(flight.length());
    long wrong = sent.mismatch(returned);
    if (wrong >= 0 && mismatch == null) {
      mismatch =
          Text.format(
              "byte %,d went up as 0x%02x and came back as 0x%02x",
              byteSize + wrong, sent.get(JAVA_BYTE, wrong), returned.get(JAVA_BYTE, wrong));
    }
    digest.putBytes(returned.asByteBuffer());
    byteSize += returned.byteSize();
    upload = upload.plus(flight.uploadTime());
    download = download.plus(flight.downloadTime());
  }
}
