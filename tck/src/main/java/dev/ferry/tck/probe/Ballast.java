package dev.ferry.tck.probe;

import com.google.common.primitives.Longs;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.ferry.DeviceInfo;
import dev.ferry.Priority;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.Driver;
import dev.ferry.spi.Marker;
import dev.ferry.spi.Memory;
import java.time.Duration;
import java.util.IdentityHashMap;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Work that changes nothing but keeps a queue busy, so that a wait which the driver ignores has
 * time to show. The host's clock sizes the work, and decides no verdict.
 */
public final class Ballast implements AutoCloseable {
  private static final int MOST_COPIES = 16_384;
  private static final int MEASURED_COPIES = 6;

  /** A shorter copy may end before the next is queued, and then no work piles up. */
  private static final long LEAST_NANOS_EACH = 40_000;

  private final Driver driver;
  private final long mostBytes;
  private final IdentityHashMap<CommandQueue, Memory> targets = new IdentityHashMap<>();
  private @Nullable Memory source;
  private long copyBytes;
  private long nanosEach;

  /**
   * Ballast for the queues of {@code driver}, which drives the device that {@code info} describes.
   */
  public Ballast(Driver driver, DeviceInfo info) {
    this.driver = driver;
    mostBytes = Longs.min(64 << 20, info.maxAllocationBytes(), info.totalBytes() / 128);
    copyBytes = Math.min(256 << 10, mostBytes);
  }

  /** Gives {@code queue} work for about {@code time}. Several queues may hold some at once. */
  public synchronized void load(CommandQueue queue, Duration time) {
    if (driver.runsOnHost()) {
      queue.run(() -> Uninterruptibles.sleepUninterruptibly(time));
      return;
    }
    while (source == null) {
      source = driver.allocate(copyBytes);
      nanosEach = measure(source);
      if (nanosEach < LEAST_NANOS_EACH && 4 * copyBytes <= mostBytes) {
        close();
        copyBytes *= 4;
      }
    }
    Memory target = targets.computeIfAbsent(queue, _ -> driver.allocate(copyBytes));
    long copies = Math.clamp(time.toNanos() / Math.max(1, nanosEach), 1, MOST_COPIES);
    for (long k = 0; k < copies; k++) {
      queue.copy(source, 0, target, 0, copyBytes);
    }
  }

  private long measure(Memory from) {
    long least = Long.MAX_VALUE;
    try (Memory to = driver.allocate(copyBytes);
        CommandQueue queue = driver.newQueue("ballast", Priority.NORMAL)) {
      for (int attempt = 0; attempt < 3; attempt++) {
        long start = System.nanoTime();
        for (int k = 0; k < MEASURED_COPIES; k++) {
          // The first round also gives the source pages of its own.
          queue.copy(attempt == 0 ? to : from, 0, attempt == 0 ? from : to, 0, copyBytes);
        }
        try (Marker end = queue.record()) {
          end.await();
        }
        least = Math.min(least, System.nanoTime() - start);
      }
    }
    return least / MEASURED_COPIES;
  }

  /** Frees what {@code queue} used. Its work is done. */
  public synchronized void unload(CommandQueue queue) {
    Optional.ofNullable(targets.remove(queue)).ifPresent(Memory::close);
  }

  /** Frees the rest. Every queue has been unloaded. */
  @Override
  public synchronized void close() {
    Optional.ofNullable(source).ifPresent(Memory::close);
    source = null;
  }
}
