package dev.ferry.spi;

import dev.ferry.Kernel;
import dev.ferry.Priority;
import java.util.List;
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

  /** Returns the context for native actions: a {@code Long}, and the binding's own objects. */
  default List<Object> nativeHandles() {
    return List.of();
  }

  /** Releases the device, failed or not. Everything that it made is closed already. */
  @Override
  void close();
}
