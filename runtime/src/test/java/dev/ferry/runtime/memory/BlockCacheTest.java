package dev.ferry.runtime.memory;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Positive;

class BlockCacheTest {
  @Property(seed = "1")
  void aCapacityHoldsItsSizeAndWastesAnEighthAtMost(
      @ForAll @Positive long a, @ForAll @Positive long b) {
    long size = Math.min(a, b);
    long max = Math.max(a, b);
    long capacity = BlockCache.capacityFor(size, max);
    assertTrue(size <= capacity && capacity <= max, () -> size + " gave " + capacity);
    assertTrue(capacity - size <= Math.max(15, size / 8), () -> size + " gave " + capacity);
    assertEquals(capacity, BlockCache.capacityFor(capacity, max));
  }
}
