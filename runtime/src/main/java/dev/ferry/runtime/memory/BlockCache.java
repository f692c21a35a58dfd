package dev.ferry.runtime.memory;

import static java.util.Objects.requireNonNull;

import dev.ferry.DeviceOptions;
import dev.ferry.runtime.order.Sequence;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;

/**
 * The blocks of closed arrays, by capacity, and then by a sequence that still has work on them. No
 * question to it looks at more than a few blocks, apart from {@link #allBusy}.
 */
final class BlockCache {
  private static final int MIN_CAPACITY = 16;

  /** A busy block as it was at one moment. It is stale once the block has left its shelf. */
  record Sighting(Block block, long shelvedAt) {}

  /** The blocks of one capacity that one sequence has work on, or that are idle, oldest first. */
  static final class Shelf {
    private final Bin bin;
    private final @Nullable Sequence user;
    private @Nullable Block oldest;
    private @Nullable Block newest;

    private Shelf(Bin bin, @Nullable Sequence user) {
      this.bin = bin;
      this.user = user;
    }
  }

  private static final class Bin {
    final long capacity;
    final Shelf idle = new Shelf(this, null);
    final LinkedHashMap<Sequence, Shelf> busy = new LinkedHashMap<>();

    /** The busy shelf that was added to last. It alone may be empty, so a loop makes no new one. */
    @Nullable Shelf recent;

    Bin(long capacity) {
      this.capacity = capacity;
    }
  }

  private final boolean reusesBlocks;
  private final Map<Long, Bin> bins = new HashMap<>();
  private final SequencedSet<Shelf> busyShelves = new LinkedHashSet<>();
  private @Nullable Bin lastBin;
  private long bytes;
  private long shelved;

  BlockCache(DeviceOptions options) {
    reusesBlocks = options.usesPool();
  }

  /** Rounds a size up by at most an eighth, so that arrays of nearly one size share blocks. */
  static long capacityFor(long byteSize, long maxCapacity) {
    long step = Math.max(MIN_CAPACITY, Long.highestOneBit(byteSize) / 8);
    return byteSize + Math.min(-byteSize & (step - 1), maxCapacity - byteSize);
  }

  long bytes() {
    return bytes;
  }

  /** Adds a block on which its {@link Block#busyWith} has work, if that is not null. */
  void add(Block block) {
    // With pooling off sizes are not rounded, so they share one bin, from which nothing is taken.
    long capacity = reusesBlocks ? block.capacity() : 0;
    Bin bin = bin(capacity);
    if (bin == null) {
      bin = bins.computeIfAbsent(capacity, Bin::new);
    }
    Sequence user = block.busyWith;
    Shelf shelf = user == null ? bin.idle : busyShelf(bin, user);
    block.shelf = shelf;
    block.shelvedAt = ++shelved;
    block.older = shelf.newest;
    if (shelf.newest == null) {
      shelf.oldest = block;
    } else {
      shelf.newest.newer = block;
    }
    shelf.newest = block;
    bytes += block.capacity();
  }

  /** A loop asks for one bin again and again, and then no key is boxed. */
  private @Nullable Bin bin(long capacity) {
    if (lastBin == null || lastBin.capacity != capacity) {
      lastBin = bins.get(capacity);
    }
    return lastBin;
  }

  private Shelf busyShelf(Bin bin, Sequence user) {
    Shelf previous = bin.recent;
    if (previous != null && previous.user == user) {
      return previous;
    }
    Shelf shelf = bin.busy.computeIfAbsent(user, _ -> new Shelf(bin, user));
    busyShelves.add(shelf);
    bin.recent = shelf;
    if (previous != null) {
      dropIfEmpty(previous);
    }
    return shelf;
  }

  private void dropIfEmpty(Shelf shelf) {
    if (shelf.oldest == null && shelf.user != null && shelf != shelf.bin.recent) {
      shelf.bin.busy.remove(shelf.user);
      busyShelves.remove(shelf);
    }
  }

  /** Takes an idle block or, failing that, the one likeliest to be busy on the caller's stream. */
  @Nullable Block take(long capacity) {
    Bin bin = bin(capacity);
    if (bin == null) {
      return null;
    } else if (bin.idle.newest != null) {
      return remove(bin.idle.newest);
    } else if (bin.recent != null && bin.recent.newest != null) {
      return remove(bin.recent.newest);
    }
    for (Shelf shelf : bin.busy.sequencedValues().reversed()) {
      if (shelf.newest != null) {
        return remove(shelf.newest);
      }
    }
    return null;
  }

  /** Takes the newest block that {@code user} has work on, or the newest idle one for null. */
  @Nullable Block take(long capacity, @Nullable Sequence user) {
    Bin bin = bin(capacity);
    Shelf shelf = bin == null ? null : user == null ? bin.idle : bin.busy.get(user);
    return shelf == null || shelf.newest == null ? null : remove(shelf.newest);
  }

  /** Takes the block that has been idle longest. There are eight capacities to a power of two. */
  @Nullable Block takeOldestIdle() {
    Block oldest = null;
    lastBin = null;
    for (Iterator<Bin> all = bins.values().iterator(); all.hasNext(); ) {
      Bin bin = all.next();
      Block block = bin.idle.oldest;
      if (block != null) {
        oldest = oldest == null || block.shelvedAt < oldest.shelvedAt ? block : oldest;
      } else if (bin.recent != null && bin.recent.oldest == null && bin.busy.size() == 1) {
        busyShelves.remove(bin.recent);
        all.remove();
      } else if (bin.busy.isEmpty()) {
        all.remove();
      }
    }
    return oldest == null ? null : remove(oldest);
  }

  /** Returns the oldest blocks of a few busy shelves: other shelves each time. */
  List<Sighting> someBusy(int count) {
    List<Shelf> shelves = busyShelves.stream().filter(s -> s.oldest != null).limit(count).toList();
    shelves.forEach(busyShelves::addLast);
    return oldestOf(shelves);
  }

  /** Does as {@link #someBusy(int)} does for one capacity. */
  List<Sighting> someBusy(int count, long capacity) {
    Bin bin = bin(capacity);
    if (bin == null) {
      return List.of();
    }
    List<Shelf> shelves =
        bin.busy.values().stream().filter(s -> s.oldest != null).limit(count).toList();
    shelves.forEach(shelf -> bin.busy.putLast(requireNonNull(shelf.user), shelf));
    return oldestOf(shelves);
  }

  private static List<Sighting> oldestOf(List<Shelf> shelves) {
    return shelves.stream()
        .map(shelf -> requireNonNull(shelf.oldest))
        .map(block -> new Sighting(block, block.shelvedAt))
        .toList();
  }

  List<Sighting> allBusy() {
    List<Sighting> all = new ArrayList<>();
    for (Shelf shelf : busyShelves) {
      for (Block block = shelf.oldest; block != null; block = block.newer) {
        all.add(new Sighting(block, block.shelvedAt));
      }
    }
    return all;
  }

  /** Moves a block to the shelf of the sequence that it was found to wait for, or to the idle. */
  void reshelve(Sighting sighting, @Nullable Sequence user) {
    Block block = sighting.block();
    if (block.shelf != null && block.shelvedAt == sighting.shelvedAt() && block.busyWith != user) {
      remove(block).busyWith = user;
      add(block);
    }
  }

  private Block remove(Block block) {
    Shelf shelf = requireNonNull(block.shelf);
    if (block.older == null) {
      shelf.oldest = block.newer;
    } else {
      block.older.newer = block.newer;
    }
    if (block.newer == null) {
      shelf.newest = block.older;
    } else {
      block.newer.older = block.older;
    }
    block.shelf = null;
    block.older = null;
    block.newer = null;
    bytes -= block.capacity();
    dropIfEmpty(shelf);
    return block;
  }
}
