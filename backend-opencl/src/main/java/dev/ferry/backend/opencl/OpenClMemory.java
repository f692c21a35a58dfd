package dev.ferry.backend.opencl;

import dev.ferry.spi.Memory;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;
import org.jocl.cl_mem;

/** A buffer, and its address on the host if it has one. */
final class OpenClMemory implements Memory {
  /** Where the bytes are, and so who may touch them. */
  enum Place {
    /** Commands alone, through the buffer. */
    DEVICE,
    /** The host, and transfers given the address. The buffer is mapped, so nothing may use it. */
    MAPPED,
    /** Both, as device memory. */
    SHARED_DEVICE,
    /** Both, as pinned memory. */
    SHARED_PINNED
  }

  private final Place place;
  private final cl_mem buffer;
  private final cl_mem whole;
  private final MemorySegment host;
  private final Runnable release;

  /** {@code host} is {@link MemorySegment#NULL} for {@link Place#DEVICE}. */
  OpenClMemory(Place place, cl_mem buffer, MemorySegment host, Runnable release) {
    this(place, buffer, buffer, host, release);
  }

  private OpenClMemory(
      Place place, cl_mem buffer, cl_mem whole, MemorySegment host, Runnable release) {
    this.place = place;
    this.buffer = buffer;
    this.whole = whole;
    this.host = host;
    this.release = release;
  }

  /** Returns a range of this shared memory, for which {@code subBuffer} has been made. */
  OpenClMemory part(
      Place place, cl_mem subBuffer, long byteOffset, long byteSize, Runnable release) {
    return new OpenClMemory(place, subBuffer, whole, host.asSlice(byteOffset, byteSize), release);
  }

  /** Returns whether both are one buffer, or parts of one. */
  boolean isOneWith(OpenClMemory other) {
    return whole == other.whole;
  }

  cl_mem handle() {
    return buffer;
  }

  long buffer() {
    return buffer.getNativePointer();
  }

  MemorySegment host() {
    return host;
  }

  boolean isMapped() {
    return place == Place.MAPPED;
  }

  boolean isShared() {
    return place == Place.SHARED_DEVICE || place == Place.SHARED_PINNED;
  }

  boolean isPinned() {
    return place == Place.MAPPED || place == Place.SHARED_PINNED;
  }

  @Override
  public Optional<MemorySegment> segment() {
    return place == Place.DEVICE ? Optional.empty() : Optional.of(host);
  }

  @Override
  public List<Object> nativeHandles() {
    return isPinned() ? List.of(host.address()) : List.of(buffer(), buffer);
  }

  @Override
  public void close() {
    release.run();
  }
}
