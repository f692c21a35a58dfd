package dev.ferry.spi;

/** A kernel that a driver has compiled. Several queues may launch it at the same moment. */
public interface CompiledKernel extends AutoCloseable {
  /** Releases the code. No queued command uses it any more. */
  @Override
  void close();
}
