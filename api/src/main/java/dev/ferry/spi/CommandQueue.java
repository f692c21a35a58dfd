package dev.ferry.spi;

import java.util.List;
import java.util.Optional;

/**
 * Commands that run in order. Ferry calls a queue from one thread at a time. A command may run at
 * once, or as late as the next marker allows.
 *
 * <p>A copy has device memory on at least one side. Both sides may be one {@link Memory}, in ranges
 * that do not overlap. Different queues may work on separate ranges of one memory at the same time.
 *
 * <p>{@link #launch}, {@link #replay}, {@link #tryCopy} and {@link #tryFill} may need memory of the
 * driver's own, for code or stacks. If there is none they throw {@link
 * dev.ferry.DeviceOutOfMemoryException}, having queued nothing. Ferry then frees what it can and
 * calls again, and the device has not failed. Any other exception, and that one from any other
 * method, fails the device.
 */
public interface CommandQueue extends AutoCloseable {
  /** Queues a copy of {@code byteSize} bytes, at any alignment. */
  void copy(Memory source, long sourceOffset, Memory target, long targetOffset, long byteSize);

  /**
   * Returns a marker behind the commands so far, and makes sure that they will start. It should not
   * wait for them.
   */
  Marker record();

  /**
   * Holds later commands until a marker of another of this driver's queues is done. The caller
   * should not wait.
   */
  void waitFor(Marker marker);

  /**
   * Queues a strided copy, or returns false having done nothing; Ferry then finds another way. The
   * regions have the same extents and run size, a rank of 1 or more, and their axes in falling
   * order of the target's strides.
   */
  default boolean tryCopy(Region source, Region target) {
    return false;
  }

  /**
   * Queues a fill of device memory, or returns false having done nothing. The pattern is 1, 2, 4, 8
   * or 16 bytes long, that length divides {@link Region#alignment()}, and the array never changes.
   */
  default boolean tryFill(Region target, byte[] pattern) {
    return false;
  }

  /** Does what {@link #record()} does with the device's clock, or nothing if there is no clock. */
  default Optional<TimedMarker> tryRecordTimed() {
    return Optional.empty();
  }

  /**
   * Queues one of this driver's kernels, with an argument for each of its parameters.
   *
   * @throws dev.ferry.DeviceOutOfMemoryException if there is no room, having queued nothing
   */
  default void launch(CompiledKernel kernel, long workItems, List<KernelArgument> arguments) {
    throw new UnsupportedOperationException("The driver offers KERNELS but not launch()");
  }

  /**
   * Queues the commands of one of this driver's graphs.
   *
   * @throws dev.ferry.DeviceOutOfMemoryException if there is no room, having queued nothing
   */
  default void replay(Graph graph) {
    throw new UnsupportedOperationException("The driver builds graphs but lacks replay()");
  }

  /**
   * Queues host code as a command, for a driver that {@link Driver#runsOnHost()}. If the task
   * throws, the command has failed.
   */
  default void run(Runnable task) {
    throw new UnsupportedOperationException("The driver runs on the host but lacks run()");
  }

  /**
   * Runs {@code action} now, on this platform thread, set up for native calls. The action does not
   * throw. Whatever it puts on the native queue counts as commands of this one.
   */
  default void interop(Runnable action) {
    action.run();
  }

  /** Returns the queue for native actions: a {@code Long}, and the binding's own objects. */
  default List<Object> nativeHandles() {
    return List.of();
  }

  /**
   * Releases the queue. Its work is done, unless the device has failed: then this must not return
   * while a command may still touch memory.
   */
  @Override
  void close();
}
