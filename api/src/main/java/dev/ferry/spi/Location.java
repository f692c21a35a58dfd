package dev.ferry.spi;

/**
 * Where a {@link Memory} starts, in terms that hold for the whole process. Ferry compares locations
 * so that it never takes the same bytes for two arrays ({@link dev.ferry.spec.Rules#ADOPT_3
 * ADOPT-3}).
 */
public final class Location {
  private final long buffer;
  private final long byteOffset;

  private Location(long buffer, long byteOffset) {
    this.buffer = buffer;
    this.byteOffset = byteOffset;
  }

  /** Returns a place in the address space that the host shares with its devices. */
  public static Location ofAddress(long address) {
    return new Location(0, address);
  }

  /** Returns a place in a buffer that has no address, and whose raw handle is not 0. */
  public static Location inBuffer(long buffer, long byteOffset) {
    return new Location(buffer, byteOffset);
  }

  /** Returns the buffer's raw handle, or 0 for an address. */
  public long buffer() {
    return buffer;
  }

  /** Returns the offset in the buffer, or the address. */
  public long byteOffset() {
    return byteOffset;
  }
}
