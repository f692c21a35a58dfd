package dev.ferry.backend.opencl;

import dev.ferry.spi.Memory;
import dev.ferry.spi.Region;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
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
  private final MemorySegment host;
  private final Runnable release;
  private final OpenClMemory whole;
  private final long base;

  /** {@code host} is {@link MemorySegment#NULL} for {@link Place#DEVICE}. */
  OpenClMemory(Place place, cl_mem buffer, MemorySegment host, Runnable release) {
    this.place = place;
    this.buffer = buffer;
    this.host = host;
    this.release = release;
    whole = this;
    base = 0;
  }

  /** The range of shared memory for which {@code subBuffer} has been made. */
  OpenClMemory(
      Place place,
      cl_mem subBuffer,
      OpenClMemory whole,
      long base,
      long byteSize,
      Runnable release) {
    this.place = place;
    this.whole = whole;
    this.base = base;
    this.release = release;
    buffer = subBuffer;
    host = whole.host.asSlice(base, byteSize);
  }

  /**
   * Returns the memory that commands name in place of this one. A sub-buffer serves native actions
   * alone, because PoCL 3.1 crashes on a rect copy between two.
   */
  OpenClMemory whole() {
    return whole;
  }

  /** Returns where this memory starts in {@link #whole()}. */
  long base() {
    return base;
  }

  /** Returns the same bytes as a region of {@link #whole()}. */
  static Region inWhole(Region region) {
    OpenClMemory memory = (OpenClMemory) region.memory();
    if (memory.whole == memory) {
      return region;
    }
    long[] extents = new long[region.rank()];
    long[] strides = new long[region.rank()];
    Arrays.setAll(extents, region::extent);
    Arrays.setAll(strides, region::byteStride);
    return new Region(
        memory.whole, memory.base + region.byteOffset(), region.runBytes(), extents, strides);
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
