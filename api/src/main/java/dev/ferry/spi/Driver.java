package dev.ferry.spi;

import dev.ferry.Kernel;
import dev.ferry.Priority;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** An open device. Several threads may call it at once. */
public interface Driver extends AutoCloseable {
  /**
   * Allocates device memory, with any contents, aligned to 16 bytes at least.
   *
   * @throws dev.ferry.DeviceOutOfMemoryException if there is no room: now, not at first use
   */
  Memory allocate(long byteSize);

  /**
   * Allocates host memory that queues can copy to and from. Its {@link Memory#segment()} is
   * present.
   *
   * @throws dev.ferry.DeviceOutOfMemoryException if there is no room
   */
  Memory allocatePinned(long byteSize);

  /**
   * Wraps device memory that another library allocated, if the device has {@code Capability.ADOPT}.
   * It reads and writes nothing, and closing the wrapper frees nothing. Ferry keeps {@code handle}
   * reachable until then.
   *
   * @return the {@code byteSize} bytes that start {@code byteOffset} bytes into {@code handle}, as
   *     a region of rank 0. Its memory is new and, like any, aligned to 16 bytes, so it may start
   *     before those bytes. Ferry touches no others.
   * @throws IllegalArgumentException if the handle is of another class, or the driver can tell that
   *     those bytes are not this device's memory. The device has not failed.
   */
  default Region adopt(Object handle, long byteOffset, long byteSize) {
    throw new UnsupportedOperationException("The driver offers ADOPT but not adopt()");
  }

  /**
   * Makes the caller's memory serve as pinned memory, if the device has {@code Capability.PIN}. The
   * segment is native, for any thread, at any alignment, and perhaps read-only. It is the result's
   * {@link Memory#segment()}. Closing the result unpins the bytes, and leaves them as they are.
   *
   * @throws IllegalArgumentException if memory of that kind cannot be pinned. The device has not
   *     failed.
   * @throws dev.ferry.DeviceOutOfMemoryException if the system will not lock that much
   */
  default Memory pin(MemorySegment bytes) {
    throw new UnsupportedOperationException("The driver offers PIN but not pin()");
  }

  /**
   * Returns a wrapper through which this driver's queues can copy to and from another driver's
   * memory, or nothing; Ferry then goes by way of the host. {@code other} may be of any backend. It
   * is either pinned, or device memory with no segment, and the wrapper counts as the same. Ferry
   * closes the wrapper after one copy, which frees nothing.
   */
  default Optional<Memory> tryReach(Memory other) {
    return Optional.empty();
  }

  /**
   * Makes a queue.
   *
   * @throws dev.ferry.DeviceOutOfMemoryException if there is no room
   */
  CommandQueue newQueue(String name, Priority priority);

  /** Returns the device memory that is free now, if the driver can tell. */
  default OptionalLong freeBytes() {
    return OptionalLong.empty();
  }

  /**
   * Returns true if this device is the host itself: all its memory has a {@link Memory#segment()},
   * and its queues implement {@link CommandQueue#run}. Ferry then brings its own code for fills,
   * for large and strided copies, and for kernels, whose Java body it runs.
   */
  default boolean runsOnHost() {
    return false;
  }

  /**
   * Compiles the {@link Kernel#cBody()} of {@code kernel}, which is present, without fusing
   * multiply-add. Ferry asks once a kernel, if the device has {@code Capability.KERNELS}.
   *
   * @throws IllegalArgumentException with the compiler's log, if the body does not compile
   * @throws dev.ferry.DeviceOutOfMemoryException if there is no room for the code. Ferry then frees
   *     what it can and asks again, and the device has not failed.
   */
  default CompiledKernel compile(Kernel kernel) {
    throw new UnsupportedOperationException("The driver offers KERNELS but not compile()");
  }

  /**
   * Returns a graph that runs {@code nodes} one after another, or nothing; Ferry then queues the
   * commands one by one. It runs none of them. Ferry asks at a recording's first replay, with two
   * nodes or more, and never asks a driver that {@link #runsOnHost()}.
   *
   * @throws dev.ferry.DeviceOutOfMemoryException if there is no room, which counts as nothing
   */
  default Optional<Graph> tryBuildGraph(List<GraphNode> nodes) {
    return Optional.empty();
  }

  /** Returns the context for native actions: a {@code Long}, and the binding's own objects. */
  default List<Object> nativeHandles() {
    return List.of();
  }

  /** Releases the device, failed or not. Everything that it made is closed already. */
  @Override
  void close();
}
