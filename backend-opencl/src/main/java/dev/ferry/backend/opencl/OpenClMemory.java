package dev.ferry.backend.opencl;

import static java.util.Objects.requireNonNull;

import dev.ferry.spi.Location;
import dev.ferry.spi.Memory;
import dev.ferry.spi.Region;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jocl.cl_mem;
import org.jspecify.annotations.Nullable;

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
  private final long buffer;
  private final @Nullable cl_mem handle;
  private final MemorySegment host;
  private final Runnable release;
  private final OpenClMemory whole;
  private final long base;

  /** {@code host} is {@link MemorySegment#NULL} for {@link Place#DEVICE}. */
  OpenClMemory(Place place, cl_mem buffer, MemorySegment host, Runnable release) {
    this(place, buffer.getNativePointer(), buffer, host, release, null, 0);
  }

  private OpenClMemory(
      Place place,
      long buffer,
      @Nullable cl_mem handle,
      MemorySegment host,
      Runnable release,
      @Nullable OpenClMemory whole,
      long base) {
    this.place = place;
    this.buffer = buffer;
    this.handle = handle;
    this.host = host;
    this.release = release;
    this.whole = whole == null ? this : whole;
    this.base = base;
  }

  /** The range of shared memory for which {@code subBuffer} has been made. */
  OpenClMemory(
      Place place,
      cl_mem subBuffer,
      OpenClMemory whole,
      long base,
      long byteSize,
      Runnable release) {
    this(
        place,
        subBuffer.getNativePointer(),
        subBuffer,
        whole.host.asSlice(base, byteSize),
        release,
        whole,
        base);
  }

  /** Returns host memory that has no buffer. Transfers take any address, and need not wait. */
  static OpenClMemory onHost(MemorySegment bytes) {
    return new OpenClMemory(Place.MAPPED, 0, null, bytes, () -> {}, null, 0);
  }

  /** Returns another library's buffer, which lies at {@code base} in {@code parent} unless 0. */
  static OpenClMemory foreign(long buffer, @Nullable cl_mem handle, long parent, long base) {
    OpenClMemory whole = parent == 0 ? null : foreign(parent, null, 0, 0);
    return new OpenClMemory(
        Place.DEVICE, buffer, handle, MemorySegment.NULL, () -> {}, whole, base);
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
    return requireNonNull(handle);
  }

  long buffer() {
    return buffer;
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
    if (isPinned()) {
      return List.of(host.address());
    }
    return handle == null ? List.of(buffer) : List.of(buffer, handle);
  }

  @Override
  public Optional<Location> location() {
    return isPinned() ? Optional.empty() : Optional.of(Location.inBuffer(whole.buffer, base));
  }

  @Override
  public void close() {
    release.run();
  }
}
