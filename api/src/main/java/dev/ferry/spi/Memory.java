package dev.ferry.spi;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;

/** One allocation of device or pinned memory. */
public interface Memory extends AutoCloseable {
  /**
   * Returns the bytes as a native segment that any thread may use. Pinned memory must have one.
   * Device memory has one only if the host may read and write a range whenever no queued command
   * touches that range; Ferry then copies plain host memory straight in and out.
   */
  default Optional<MemorySegment> segment() {
    return Optional.empty();
  }

  /** Returns its base for native actions: a {@code Long}, and the binding's own objects. */
  default List<Object> nativeHandles() {
    return List.of();
  }

  /**
   * Returns where it starts. A device with {@code Capability.ADOPT} must say so for all device
   * memory that has no {@link #segment()}.
   */
  default Optional<Location> location() {
    return Optional.empty();
  }

  /** Frees the memory. No queued command uses it any more. */
  @Override
  void close();
}
