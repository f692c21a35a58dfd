package dev.ferry.tck.faults;

import static dev.ferry.Capability.INTEROP;
import static dev.ferry.tck.rig.Rig.GIB;
import static dev.ferry.tck.rig.Rig.KIB;
import static dev.ferry.tck.rig.Rig.MIB;

import dev.ferry.DeviceException;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.tck.report.Size;
import dev.ferry.tck.toy.Toy;
import dev.ferry.tck.toy.ToyDriver;
import dev.ferry.tck.toy.ToyMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.function.LongFunction;
import java.util.function.Supplier;

/** Mistakes in allocating and freeing. */
final class MemoryFaults {
  private static final long SMALL = MIB;

  private MemoryFaults() {}

  static List<Fault> all() {
    Toy leaking = allocating((size, real) -> real.apply(size).releasedBy(() -> {}));
    return List.of(
        new Fault(
            "device and pinned memory are aliased",
            "ARRAY-4",
            Toy.MINIMAL.withDrivers(Aliasing::new)),
        new Fault(
            "neighbouring allocations overlap", "ARRAY-4", Toy.MINIMAL.withDrivers(Crowding::new)),
        new Fault(
                "sizes are cut to 23 bits",
                "ARRAY-1",
                allocating((size, real) -> real.apply(size % (8 * MIB))))
            .saying("Out of bound")
            .foundBy("largeArrayWorksToItsLastByte", Size.DEFAULT),
        new Fault(
            "freeing wipes the latest allocation", "LIFE-1", Toy.MINIMAL.withDrivers(Wiping::new)),
        new Fault("a small device leaks", "MEM-3", leaking.withMemory(SMALL, SMALL))
            .saying("no room")
            .foundBy("smallDeviceCanBeUsedManyTimesOver"),
        new Fault("a large device leaks", "MEM-3", leaking.with(INTEROP).withMemory(GIB, 64 * KIB))
            .saying("Free bytes lost")
            .foundBy("freedMemoryComesBack"),
        new Fault("a large device that cannot tell leaks", "MEM-3", leaking)
            .saying("Resident bytes")
            .dearlyFoundBy("freedMemoryComesBack"),
        new Fault(
                "pinned memory leaks", "MEM-3", pinning(size -> Arena.global().allocate(size, 16)))
            .saying("Resident bytes")
            .dearlyFoundBy("freedMemoryComesBack"),
        new Fault(
                "the rounding of a size is not given back",
                "MEM-3",
                allocating((size, real) -> size % 256 == 0 ? real.apply(size) : padded(size, real))
                    .with(INTEROP))
            .saying("Free bytes lost")
            .foundBy("freeBytesReturnToTheByte"),
        new Fault(
                "memory is aligned to 8 bytes",
                "ARRAY-4",
                pinning(size -> Arena.ofAuto().allocate(size + 8, 16).asSlice(8)))
            .saying("modulo 16")
            .foundBy("thousandsOfAllocationsKeepTheirOwnBytes"),
        new Fault(
                "a large device's shortage shows at first use",
                "MEM-2",
                whenFull(() -> new ToyMemory(MemorySegment.NULL, false, () -> {}))
                    .withMemory(GIB / 2, GIB / 2))
            .saying("Out of bound")
            .dearlyFoundBy("deviceRunsOutAtAllocateAndRecovers"),
        new Fault(
                "a shortage has the wrong exception",
                "MEM-2",
                whenFull(
                    () -> {
                      throw new DeviceException("status -4");
                    }))
            .saying("status -4"),
        new Fault(
                "a shortage shows at first use",
                "MEM-2",
                whenFull(() -> new ToyMemory(MemorySegment.NULL, false, () -> {})))
            .saying("Out of bound"),
        new Fault(
                "pinned memory is on the heap",
                "ORDER-7",
                pinning(size -> MemorySegment.ofArray(new byte[(int) size])))
            .saying("on the Java heap")
            .foundBy("pinnedSegmentIsNativeAndOpenToAnyThread", Size.REDUCED),
        new Fault(
                "pinned memory is confined",
                "ORDER-7",
                pinning(size -> Arena.ofConfined().allocate(size, 16)))
            .saying("confined to one thread")
            .foundBy("pinnedSegmentIsNativeAndOpenToAnyThread", Size.REDUCED));
  }

  private static Toy allocating(BiFunction<Long, LongFunction<ToyMemory>, ToyMemory> twist) {
    return Toy.MINIMAL.withDrivers(
        toy ->
            new ToyDriver(toy) {
              @Override
              public ToyMemory allocate(long byteSize) {
                return twist.apply(byteSize, super::allocate);
              }
            });
  }

  private static ToyMemory padded(long size, LongFunction<ToyMemory> real) {
    var _ = real.apply(-size & 255);
    return real.apply(size);
  }

  private static Toy whenFull(Supplier<ToyMemory> instead) {
    return allocating(
            (size, real) -> {
              try {
                return real.apply(size);
              } catch (DeviceOutOfMemoryException e) {
                return instead.get();
              }
            })
        .withMemory(SMALL, SMALL);
  }

  private static Toy pinning(LongFunction<MemorySegment> storage) {
    return Toy.MINIMAL.withDrivers(
        toy ->
            new ToyDriver(toy) {
              @Override
              public ToyMemory allocatePinned(long byteSize) {
                return new ToyMemory(storage.apply(byteSize), true, () -> {});
              }
            });
  }

  /** Gives out the latest device memory again as pinned memory of the same size. */
  private static final class Aliasing extends ToyDriver {
    private final Map<Long, ToyMemory> latest = new ConcurrentHashMap<>();

    Aliasing(Toy toy) {
      super(toy);
    }

    @Override
    public ToyMemory allocate(long byteSize) {
      ToyMemory memory = super.allocate(byteSize).releasedBy(() -> {});
      latest.put(byteSize, memory);
      return memory;
    }

    @Override
    public ToyMemory allocatePinned(long byteSize) {
      ToyMemory twin = latest.remove(byteSize);
      return twin == null ? super.allocatePinned(byteSize) : twin.visible();
    }
  }

  /** Carves small allocations from a slab, each 16 bytes too soon. */
  private static final class Crowding extends ToyDriver {
    private final MemorySegment slab = Arena.ofAuto().allocate(MIB, 16);
    private final AtomicLong next = new AtomicLong();

    Crowding(Toy toy) {
      super(toy);
    }

    @Override
    public ToyMemory allocate(long byteSize) {
      return byteSize > 4 * KIB
          ? super.allocate(byteSize)
          : new ToyMemory(slab.asSlice(next.getAndAdd((byteSize - 1) & ~15)), false, () -> {});
    }
  }

  private static final class Wiping extends ToyDriver {
    private volatile MemorySegment latest = MemorySegment.NULL;

    Wiping(Toy toy) {
      super(toy);
    }

    @Override
    public ToyMemory allocate(long byteSize) {
      ToyMemory memory = super.allocate(byteSize);
      latest = memory.bytes();
      return memory.releasedBy(() -> latest.fill((byte) 0));
    }
  }
}
