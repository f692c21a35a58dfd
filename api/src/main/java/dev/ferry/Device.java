package dev.ferry;

import java.util.Optional;
import java.util.function.Consumer;

/**
 * An open accelerator, with its own streams, memory pools and limits ({@link
 * dev.ferry.spec.Rules#LIFE_6 LIFE-6}).
 */
public interface Device extends AutoCloseable {
  /** Returns what this device is and can do. It does not wait. */
  DeviceInfo info();

  /** Returns how this process shares the node's devices. It does not wait. */
  Placement placement();

  /**
   * Returns {@code allocate(type, Layout.ROW_MAJOR, extents)}. It waits only if memory is short,
   * and then for the work on closed arrays.
   */
  <T> DeviceArray<T> allocate(DataType<T> type, long... extents);

  /**
   * Returns a new device array that reads as zero ({@link dev.ferry.spec.Rules#ARRAY_3 ARRAY-3}).
   * It waits only if memory is short, and then for the work on closed arrays.
   *
   * @throws IllegalArgumentException if an extent is negative, there are more than 8, or the size
   *     in bytes does not fit a {@code long}
   * @throws DeviceOutOfMemoryException if the device or its limit has no room ({@link
   *     dev.ferry.spec.Rules#MEM_2 MEM-2})
   */
  <T> DeviceArray<T> allocate(DataType<T> type, Layout layout, long... extents);

  /**
   * Returns {@code allocatePinned(type, Layout.ROW_MAJOR, extents)}. It waits only if memory is
   * short, and then for the work on closed arrays.
   */
  <T> HostPinnedArray<T> allocatePinned(DataType<T> type, long... extents);

  /**
   * Returns a new pinned array, and throws, as {@link #allocate(DataType, Layout, long...)} does.
   * It waits only if memory is short, and then for the work on closed arrays.
   */
  <T> HostPinnedArray<T> allocatePinned(DataType<T> type, Layout layout, long... extents);

  /**
   * Allocates an array like {@code source} and copies into it on the default stream. It has a
   * contiguous source's layout, else it is row-major ({@link dev.ferry.spec.Rules#ARRAY_5
   * ARRAY-5}). It waits as {@link Stream#copyOf(NdArray)} does.
   */
  <T> DeviceArray<T> copyOf(NdArray<T> source);

  /**
   * Does what {@link #copyOf(NdArray)} does, but the new array has {@code layout}. It waits as
   * {@link Stream#copyOf(NdArray)} does.
   */
  <T> DeviceArray<T> copyOf(NdArray<T> source, Layout layout);

  /**
   * Returns a contiguous array in device memory that another library allocated. Nothing is copied
   * or zeroed, and the array does not count towards the memory limit ({@link
   * dev.ferry.spec.Rules#ADOPT_1 ADOPT-1}). The library must have finished its work on those bytes,
   * and leave them alone until {@code release} runs. It does not wait.
   *
   * <p>{@code release} runs once, on any thread, after the array is closed and its work is done
   * ({@link dev.ferry.spec.Rules#ADOPT_2 ADOPT-2}). It may close a {@link Loan}, but may not
   * otherwise queue, wait or close through Ferry. If this method throws, it does not run.
   *
   * @param handle a {@code Long} that is the raw handle, or the binding's own object: on cpu a
   *     native {@code MemorySegment}, which gives a {@code READ_ONLY} array if it is read-only; on
   *     CUDA a {@code CUdeviceptr}; on OpenCL a {@code cl_mem} of this device's context. A raw
   *     handle on cpu or OpenCL is taken on trust, and a wrong one can end the JVM.
   * @throws IllegalArgumentException if the driver can tell that {@code handle} is not this
   *     device's memory, or is too small; or if it is not aligned to the size of an element
   * @throws IllegalStateException if Ferry already tracks any of the bytes, on any device ({@link
   *     dev.ferry.spec.Rules#ADOPT_3 ADOPT-3})
   * @throws UnsupportedOperationException if the device lacks {@link Capability#ADOPT}
   */
  <T> DeviceArray<T> adopt(
      Object handle, Runnable release, DataType<T> type, Layout layout, long... extents);

  /**
   * Does what {@link #adopt(Object, Runnable, DataType, Layout, long...)} does, for elements that
   * start {@code byteOffset} bytes into the memory and lie {@code strides} elements apart. The gaps
   * between them are Ferry's too until {@code release} runs. It does not wait.
   *
   * @throws IllegalArgumentException also if {@code byteOffset} is negative, or if a stride is not
   *     positive or does not step over all the axes with smaller strides
   */
  <T> DeviceArray<T> adopt(
      Object handle,
      long byteOffset,
      Runnable release,
      DataType<T> type,
      Access access,
      long[] extents,
      long[] strides);

  /**
   * Pins native memory that the caller already has, so that the device reaches it while the caller
   * goes on. The result has the bytes, extents, layout and access of {@code host}. Unlike any other
   * array's, its {@code close} waits for the work on it, and the caller may then free the memory
   * ({@link dev.ferry.spec.Rules#PIN_1 PIN-1}). That holds after a kernel has thrown, too. If the
   * driver itself has failed, it may be unable to wait, so close the device first.
   *
   * <p>This method itself does not wait.
   *
   * @throws IllegalArgumentException if {@code host} is on the Java heap or is not contiguous, or
   *     the driver cannot pin that kind of memory
   * @throws IllegalStateException if Ferry already tracks any of the bytes, on any device ({@link
   *     dev.ferry.spec.Rules#ADOPT_3 ADOPT-3})
   * @throws DeviceOutOfMemoryException if the system will not lock that much memory
   * @throws UnsupportedOperationException if the device lacks {@link Capability#PIN}
   */
  <T> HostPinnedArray<T> pin(HostArray<T> host);

  /**
   * Allocates a device twin of {@code host} and associates the two. It copies nothing; closing the
   * twin ends the mapping ({@link dev.ferry.spec.Rules#MAP_1 MAP-1}). It waits only if memory is
   * short, and then for the work on closed arrays.
   *
   * @throws IllegalArgumentException if {@code host} is not contiguous
   * @throws IllegalStateException if any of its bytes are already mapped on this device
   */
  <T> DeviceArray<T> map(HostArray<T> host);

  /**
   * Returns the view of a twin that matches {@code host}, if that lies inside one mapped range,
   * however it was wrapped ({@link dev.ferry.spec.Rules#MAP_2 MAP-2}). It does not wait.
   *
   * @throws IllegalArgumentException if {@code host} is misaligned against the twin
   */
  <T> Optional<DeviceArray<T>> mapped(HostArray<T> host);

  /**
   * Returns the standard stream for general work. Standard streams close with the device. It does
   * not wait.
   */
  Stream defaultStream();

  /** Returns the standard stream meant for copies to the device. It does not wait. */
  Stream uploadStream();

  /** Returns the standard stream meant for copies from the device. It does not wait. */
  Stream downloadStream();

  /** Returns the standard stream meant for kernels. It does not wait. */
  Stream computeStream();

  /**
   * Returns {@code newStream(name, Priority.NORMAL)}. It waits only if 16,384 closed streams still
   * have work, and then for one of them.
   */
  Stream newStream(String name);

  /**
   * Returns a new stream, which {@code name} labels in messages and traces. It waits only if 16,384
   * closed streams still have work, and then for one of them.
   */
  Stream newStream(String name, Priority priority);

  /**
   * Calls {@code body} once, on this thread, with a stream that checks and prepares each operation
   * and runs none ({@link dev.ferry.spec.Rules#REPLAY_2 REPLAY-2}). It does not wait for any work.
   * Scalars, captured values and fields are read now, and the arrays' elements at each {@linkplain
   * Stream#replay replay}.
   *
   * <p>The stream takes {@code copy}, {@code fill}, {@code toDevice}, {@code fromDevice}, {@code
   * convert}, {@code launch}, {@code forEach}, {@code reduceInto}, {@code scan} and {@code replay}.
   * Each throws what it would on any stream, and {@link IllegalArgumentException} for plain memory
   * or another device's array. A {@code convert} that the device would leave to the host throws
   * {@link UnsupportedOperationException}. The stream's other operations throw {@link
   * IllegalStateException}, as does any other call in {@code body} that would queue, wait, allocate
   * or close. The stream is closed when {@code body} returns. What {@code body} throws propagates.
   */
  Recording record(Consumer<? super Stream> body);

  /**
   * Waits for the work on every stream, closed ones too ({@link dev.ferry.spec.Rules#ORDER_6
   * ORDER-6}).
   */
  void synchronize();

  /** Returns the failure that ended this device, if one has been reported. It does not wait. */
  Optional<DeviceException> failure();

  /** Returns the memory figures at this moment, on a failed device too. It does not wait. */
  MemoryStats memory();

  /** Returns totals of the work so far, without waiting for it, on a failed device too. */
  Counters counters();

  /** Gives cached memory back to the driver, after waiting for the work on closed arrays. */
  void trim();

  /**
   * Starts to record every operation called from now on. It does not wait for earlier work, but it
   * makes one round trip to the device to read its clock.
   *
   * @throws IllegalStateException if a profile of this device is still open
   */
  Profile startProfile();

  /**
   * Waits for all work, frees everything, and logs the arrays left open ({@link
   * dev.ferry.spec.Rules#LIFE_5 LIFE-5}). It works on a failed device too. Closing twice does
   * nothing.
   */
  @Override
  void close();
}
