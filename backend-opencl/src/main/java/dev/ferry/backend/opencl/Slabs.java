package dev.ferry.backend.opencl;

import dev.ferry.backend.opencl.OpenClMemory.Place;
import dev.ferry.backend.opencl.checked.Context;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.SequencedSet;
import java.util.function.LongFunction;
import org.jocl.cl_mem;

/**
 * Cuts small shared allocations out of larger ones. PoCL searches a list of all shared allocations
 * to make or free one, which takes milliseconds once there are tens of thousands.
 */
final class Slabs {
  /** The largest allocation that is cut from a slab. */
  static final long MAX_BYTES = 256 << 10;

  private static final long SLAB_BYTES = 2 << 20;
  private static final int MAX_SLOTS = 1024;

  /** Equal slots of one allocation. */
  private static final class Slab {
    final OpenClMemory memory;
    final long slotBytes;
    final BitSet taken = new BitSet();

    Slab(OpenClMemory memory, long slotBytes) {
      this.memory = memory;
      this.slotBytes = slotBytes;
    }

    boolean isFull() {
      return taken.nextClearBit(0) * slotBytes == memory.host().byteSize();
    }
  }

  private final Context context;
  private final long alignment;
  private final LongFunction<OpenClMemory> source;
  private final Map<Long, SequencedSet<Slab>> withRoom = new HashMap<>();

  /** {@code alignment} is the power of two at whose multiples a sub-buffer may start. */
  Slabs(Context context, long alignment, LongFunction<OpenClMemory> source) {
    this.context = context;
    this.alignment = alignment;
    this.source = source;
  }

  synchronized OpenClMemory allocate(Place place, long byteSize) {
    long slotBytes = Math.max(alignment, Long.highestOneBit(2 * byteSize - 1));
    SequencedSet<Slab> slabs = withRoom(slotBytes);
    if (slabs.isEmpty()) {
      slabs.add(new Slab(source.apply(Math.min(SLAB_BYTES, MAX_SLOTS * slotBytes)), slotBytes));
    }
    Slab slab = slabs.getFirst();
    int slot = slab.taken.nextClearBit(0);
    slab.taken.set(slot);
    if (slab.isFull()) {
      slabs.remove(slab);
    }
    cl_mem buffer;
    try {
      buffer = context.createSubBuffer(slab.memory.handle(), slot * slotBytes, byteSize);
    } catch (RuntimeException e) {
      vacate(slab, slot);
      throw e;
    }
    return new OpenClMemory(
        place,
        buffer,
        slab.memory,
        slot * slotBytes,
        byteSize,
        () -> {
          try {
            context.release(buffer);
          } finally {
            vacate(slab, slot);
          }
        });
  }

  private synchronized void vacate(Slab slab, int slot) {
    slab.taken.clear(slot);
    if (slab.taken.isEmpty()) {
      withRoom(slab.slotBytes).remove(slab);
      slab.memory.close();
    } else {
      withRoom(slab.slotBytes).add(slab);
    }
  }

  private SequencedSet<Slab> withRoom(long slotBytes) {
    return withRoom.computeIfAbsent(slotBytes, _ -> new LinkedHashSet<>());
  }
}
