package dev.ferry.tck.rig;

import static dev.ferry.tck.rig.Rig.GIB;
import static dev.ferry.tck.rig.Rig.MIB;

import com.google.common.primitives.Longs;
import dev.ferry.spi.Memory;

/** Keeps a test of gigabytes from filling the host, whose memory a device's may well be. */
public final class HostBudget {
  private static final long MOST_BYTES = 17 * GIB / 4;

  private final long wanted;
  private final long available = HostMemory.availableBytes().orElse(0);
  private final long budget =
      Longs.min(MOST_BYTES, available / 3, Runtime.getRuntime().maxMemory());
  private final long start = HostMemory.residentBytes().orElse(0);

  private HostBudget(long wanted) {
    this.wanted = wanted;
  }

  /**
   * Ends the test unless {@code bytes} of device memory fit the budget, or cost the host nothing.
   */
  public static HostBudget require(Rig rig, long bytes) {
    HostBudget budget = new HostBudget(bytes);
    if (rig.isReduced() || budget.available == 0) {
      throw budget.exceeded();
    }
    long sample = Math.min(128 * MIB, rig.info().maxAllocationBytes());
    try (Memory _ = rig.probe().allocate(sample)) {
      if (bytes > budget.budget && budget.spent() > sample / 2) {
        throw budget.exceeded();
      }
    }
    return budget;
  }

  /** Ends the test if the host has paid more than it seemed that it would. */
  public void check() {
    if (spent() > budget || HostMemory.availableBytes().orElse(0) < available / 2) {
      throw exceeded();
    }
  }

  private long spent() {
    return HostMemory.residentBytes().orElse(0) - start;
  }

  private Skip exceeded() {
    return Skip.notApplicable(
        "totalBytes: this run cannot afford %s bytes, which may be the host's".formatted(wanted));
  }
}
