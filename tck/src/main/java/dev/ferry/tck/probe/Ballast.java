package dev.ferry.tck.probe;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.ferry.Priority;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.Driver;
import dev.ferry.spi.Marker;
import dev.ferry.spi.Memory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Work that changes nothing but keeps a queue busy, so that a wait which the driver ignores has
 * time to show. The host's clock sizes the work, and decides no verdict.
 */
public final class Ballast implements AutoCloseable {
  private static final int MOST_COPIES = 8192;

  private final Driver driver;
  private final long copyBytes;
  private final List<Memory> memories = new ArrayList<>();
  private long nanosEach;

  /** Ballast for the queues of {@code driver}, made of copies of {@code copyBytes} if need be. */
  public Ballast(Driver driver, long copyBytes) {
    this.driver = driver;
    this.copyBytes = copyBytes;
  }

  /** Gives {@code queue} work for about {@code time}. Several queues may hold some at once. */
  public synchronized void load(CommandQueue queue, Duration time) {
    if (driver.runsOnHost()) {
      queue.run(() -> Uninterruptibles.sleepUninterruptibly(time));
      return;
    }
    prepare();
    long copies = Math.clamp(time.toNanos() / nanosEach, 1, MOST_COPIES);
    for (long k = 0; k < copies; k++) {
      queue.copy(memories.getFirst(), 0, memories.getLast(), 0, copyBytes);
    }
  }

  /** Allocates and measures now, which the first {@link #load} would otherwise do. */
  public synchronized void prepare() {
    if (nanosEach > 0 || driver.runsOnHost()) {
      return;
    }
    while (memories.size() < 2) {
      memories.add(driver.allocate(copyBytes));
    }
    long least = Long.MAX_VALUE;
    try (CommandQueue queue = driver.newQueue("ballast", Priority.NORMAL)) {
      for (int attempt = 0; attempt < 3; attempt++) {
        long start = System.nanoTime();
        queue.copy(memories.getLast(), 0, memories.getFirst(), 0, copyBytes);
        queue.copy(memories.getFirst(), 0, memories.getLast(), 0, copyBytes);
        try (Marker end = queue.record()) {
          end.await();
        }
        least = Math.min(least, System.nanoTime() - start);
      }
    }
    nanosEach = Math.max(1, least / 2);
  }

  /** Frees its memory. The work is done. */
  @Override
  public synchronized void close() {
    memories.forEach(Memory::close);
    memories.clear();
  }
}
