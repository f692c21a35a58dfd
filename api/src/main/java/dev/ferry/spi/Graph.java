package dev.ferry.spi;

/**
 * Commands that a driver has prepared so that one call queues them all, such as a CUDA graph. Any
 * of the driver's queues may {@linkplain CommandQueue#replay replay} it, any number of times. Ferry
 * never makes two such calls at once, and has each replay follow the one before.
 */
public interface Graph extends AutoCloseable {
  /**
   * Releases the graph. No queued command uses it any more. Its kernels are still open, but its
   * memory may have been closed since the last replay.
   */
  @Override
  void close();
}
