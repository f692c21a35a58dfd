package dev.ferry.runtime.memory;

import dev.ferry.spi.Location;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.TreeSet;

/**
 * Where the blocks of all devices lie. Work is ordered by block, so a second block over the same
 * bytes would escape that order (ADOPT-3). Only blocks that come from a driver, or go back to it,
 * pass through here, and the pools' hits do not.
 */
final class TrackedBytes {
  /** Bytes of a buffer, or of the address space. {@code device} has them. */
  record Range(long buffer, long from, long to, String device) {}

  private static final TreeSet<Range> RANGES =
      new TreeSet<>(Comparator.comparingLong(Range::buffer).thenComparingLong(Range::from));

  private TrackedBytes() {}

  /** Returns the names of a block's bytes from {@code start} on: the driver's and the host's. */
  static List<Range> of(Block block, long start, String device) {
    List<Location> bases = new ArrayList<>(2);
    block.memory().location().ifPresent(bases::add);
    if (block.isAddressable()) {
      bases.add(Location.ofAddress(block.segment().address()));
    }
    return bases.stream()
        .map(
            base ->
                new Range(
                    base.buffer(),
                    base.byteOffset() + start,
                    base.byteOffset() + block.capacity(),
                    device))
        .toList();
  }

  /** Notes what a driver has just allocated. */
  static synchronized void add(List<Range> ranges) {
    RANGES.addAll(ranges);
  }

  /** Notes memory from elsewhere, or throws if any of it is tracked already. */
  static synchronized void addUntracked(List<Range> ranges) {
    for (Range range : ranges) {
      Range last = RANGES.lower(new Range(range.buffer(), range.to(), range.to(), ""));
      if (last != null && last.buffer() == range.buffer() && last.to() > range.from()) {
        throw new IllegalStateException(
            ("Device %s already has some of these %s bytes. Use a view of its array, or close that"
                    + " array and synchronize if it was adopted")
                .formatted(last.device(), range.to() - range.from()));
      }
    }
    RANGES.addAll(ranges);
  }

  /** Forgets a block, before its bytes can become another's. */
  static synchronized void remove(List<Range> ranges) {
    ranges.forEach(RANGES::remove);
  }
}
