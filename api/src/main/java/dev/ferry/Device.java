package dev.ferry;

import java.util.Optional;

/** An open accelerator, with its own streams, memory pools and limits (LIFE-6). */
public interface Device extends AutoCloseable {
  /** Returns what this device is and can do. */
  DeviceInfo info();

  /** Returns how this process shares the node's devices. */
  Placement placement();

  /** Returns {@code allocate(type, Layout.ROW_MAJOR, extents)}. */
  <T> DeviceArray<T> allocate(DataType<T> type, long... extents);

  /**
   * Returns a new device array that reads as zero (ARRAY-3).
   *
   * @throws IllegalArgumentException if an extent is negative, there are more than 8, or the size
   *     in bytes does not fit a {@code long}
   * @throws DeviceOutOfMemoryException if the device or its limit has no room (MEM-2)
   */
  <T> DeviceArray<T> allocate(DataType<T> type, Layout layout, long... extents);

  /** Returns {@code allocatePinned(type, Layout.ROW_MAJOR, extents)}. */
  <T> HostPinnedArray<T> allocatePinned(DataType<T> type, long... extents);

  /**
   * Returns a new pinned array, and throws, as {@link #allocate(DataType, Layout, long...)} does.
   */
  <T> HostPinnedArray<T> allocatePinned(DataType<T> type, Layout layout, long... extents);

  /**
   * Allocates an array like {@code source} and copies into it on the default stream. It has a
   * contiguous source's layout, else it is row-major (ARRAY-5).
   */
  <T> DeviceArray<T> copyOf(NdArray<T> source);

  /**
   * Allocates a device twin of {@code host} and associates the two. It copies nothing; closing the
   * twin ends the mapping (MAP-1).
   *
   * @throws IllegalArgumentException if {@code host} is not contiguous
   * @throws IllegalStateException if any of its bytes are already mapped on this device
   */
  <T> DeviceArray<T> map(HostArray<T> host);

  /**
   * Returns the view of a twin that matches {@code host}, if that lies inside one mapped range,
   * however it was wrapped (MAP-2).
   *
   * @throws IllegalArgumentException if {@code host} is misaligned against the twin
   */
  <T> Optional<DeviceArray<T>> mapped(HostArray<T> host);

  /** Returns the standard stream for general work. Standard streams close with the device. */
  Stream defaultStream();

  /** Returns the standard stream meant for copies to the device. */
  Stream uploadStream();

  /** Returns the standard stream meant for copies from the device. */
  Stream downloadStream();

  /** Returns the standard stream meant for kernels. */
  Stream computeStream();

  /** Returns {@code newStream(name, Priority.NORMAL)}. */
  Stream newStream(String name);

  /** Returns a new stream, which {@code name} labels in messages and traces. */
  Stream newStream(String name, Priority priority);

  /** Waits for the work on every stream, closed ones too (ORDER-6). */
  void synchronize();

  /** Returns the failure that ended this device, if one has been reported. It does not wait. */
  Optional<DeviceException> failure();

  /** Returns the memory figures at this moment, on a failed device too. */
  MemoryStats memory();

  /** Gives cached memory back to the driver, after waiting for the work on closed arrays. */
  void trim();

  /**
   * Starts to record every operation called from now on.
   *
   * @throws IllegalStateException if a profile of this device is still open
   */
  Profile startProfile();

  /**
   * Waits for all work, frees everything, and logs the arrays left open (LIFE-5). It works on a
   * failed device too. Closing twice does nothing.
   */
  @Override
  void close();
}
