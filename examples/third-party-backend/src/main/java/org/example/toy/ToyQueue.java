package org.example.toy;

import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.Marker;
import dev.ferry.spi.Memory;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Commands as a chain of futures, so that each follows the one before, and a failure reaches every
 * later marker. Ferry calls a queue from one thread at a time.
 */
final class ToyQueue implements CommandQueue {
  private final ExecutorService worker;
  private CompletableFuture<Void> last = CompletableFuture.completedFuture(null);

  ToyQueue(String name) {
    // A daemon, so that a program that forgets to close its device still exits.
    worker = Executors.newSingleThreadExecutor(Thread.ofPlatform().name(name).daemon().factory());
  }

  @Override
  public void copy(
      Memory source, long sourceOffset, Memory target, long targetOffset, long byteSize) {
    MemorySegment from = ((ToyMemory) source).bytes.asSlice(sourceOffset, byteSize);
    MemorySegment to = ((ToyMemory) target).bytes.asSlice(targetOffset, byteSize);
    enqueue(() -> to.copyFrom(from));
  }

  @Override
  public Marker record() {
    return new ToyMarker(last);
  }

  @Override
  public void waitFor(Marker marker) {
    last = CompletableFuture.allOf(last, ((ToyMarker) marker).reached());
  }

  /** Waits for a command that is still running, which there can be if the device has failed. */
  @Override
  public void close() {
    new ToyMarker(last.exceptionally(_ -> null)).await();
    worker.shutdown();
  }

  private void enqueue(Runnable command) {
    last = last.thenRunAsync(command, worker);
  }
}
