package dev.ferry.spi;

/**
 * A point in a {@link CommandQueue}. Several threads may ask it at once, while another uses the
 * queue. If a command before it has failed, both questions throw {@link dev.ferry.DeviceException},
 * and neither hangs.
 */
public interface Marker extends AutoCloseable {
  /**
   * Returns whether the earlier commands have finished. Asking again must in the end give true. It
   * does not wait.
   */
  boolean isDone();

  /**
   * Waits for the earlier commands. An interrupt does not end the wait, and its flag is kept. Do
   * not wait by joining a {@code CompletableFuture}: on a thread of the common pool that runs the
   * application's other tasks, which may call Ferry in the middle of an operation.
   */
  void await();

  /**
   * Releases the marker. It is done, or the device has failed; a queue that was told to wait for it
   * may not have reached that point yet, and its own queue may be closed.
   */
  @Override
  void close();
}
