package dev.ferry.tck.faults;

import static dev.ferry.tck.rig.Rig.KIB;
import static dev.ferry.tck.rig.Rig.MIB;

import dev.ferry.Kernel;
import dev.ferry.Priority;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.CompiledKernel;
import dev.ferry.spi.Memory;
import dev.ferry.spi.Region;
import dev.ferry.tck.report.Size;
import dev.ferry.tck.toy.FullQueue;
import dev.ferry.tck.toy.Toy;
import dev.ferry.tck.toy.ToyDriver;
import dev.ferry.tck.toy.ToyMemory;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;

/** Limits and leaks in what a driver keeps for adopted memory, pinned memory and compiled code. */
final class WrapperFaults {
  private static final String LOST = "Free bytes lost";

  private WrapperFaults() {}

  static List<Fault> all() {
    AtomicLong codeBytes = new AtomicLong();
    return List.of(
        new Fault("adopt's offset has 32 bits", "ARRAY-1", Toy.FULL.withDrivers(NearOffsets::new))
            .foundBy("offsetsKeepAllTheirBits", Size.DEFAULT),
        new Fault("adopted memory is not aligned", "ADOPT-1", Toy.FULL.withDrivers(Skewed::new))
            .saying("modulo 16")
            .foundBy("adoptedMemoryIsAlignedLikeAnyOther"),
        new Fault("only 2 MiB are pinned", "PIN-1", Toy.FULL.withDrivers(FewPages::new))
            .foundBy("megabytesArePinnedToTheLastByte", Size.DEFAULT),
        new Fault("unpinning takes a shared page", "PIN-1", Toy.FULL.withDrivers(WholePages::new))
            .foundBy("neighbourStaysPinnedWhenAnArrayCloses"),
        new Fault("adopt keeps a reference", "MEM-3", Toy.FULL.withDrivers(Retaining::new))
            .saying(LOST)
            .foundBy("freeBytesReturnToTheByte"),
        new Fault("pin keeps its page table", "MEM-3", Toy.FULL.withDrivers(PageTables::new))
            .saying(LOST)
            .foundBy("freeBytesReturnToTheByte"),
        new Fault(
                "compiled code outlives its driver",
                "LIFE-5",
                Toy.FULL.withDrivers(toy -> new LastingCode(toy, codeBytes)))
            .saying(LOST)
            .foundBy("driversOpenAndCloseDozensOfTimes"));
  }

  private static final class NearOffsets extends ToyDriver {
    NearOffsets(Toy toy) {
      super(toy);
    }

    @Override
    public Region adopt(Object handle, long byteOffset, long byteSize) {
      return super.adopt(handle, byteOffset & 0xffffffffL, byteSize);
    }
  }

  private static final class Skewed extends ToyDriver {
    Skewed(Toy toy) {
      super(toy);
    }

    @Override
    public Region adopt(Object handle, long byteOffset, long byteSize) {
      Region bytes = super.adopt(handle, byteOffset, byteSize);
      MemorySegment exact = ToyMemory.bytesOf(bytes.memory()).asSlice(bytes.byteOffset());
      return new Region(
          new ToyMemory(exact, false, () -> {}), 0, byteSize, new long[0], new long[0]);
    }
  }

  /** A download to the caller's memory is lost unless all its pages are locked. */
  private abstract static class Paging extends ToyDriver {
    private final Set<Memory> pins = ConcurrentHashMap.newKeySet();
    private final Set<Long> locked = ConcurrentHashMap.newKeySet();

    Paging(Toy toy) {
      super(toy);
    }

    abstract long lockedBytes(long byteSize);

    abstract boolean unlocks();

    private static List<Long> pages(long address, long byteSize) {
      return LongStream.rangeClosed(address / (4 * KIB), (address + byteSize - 1) / (4 * KIB))
          .boxed()
          .toList();
    }

    @Override
    public Memory pin(MemorySegment bytes) {
      List<Long> pages = pages(bytes.address(), lockedBytes(bytes.byteSize()));
      locked.addAll(pages);
      Memory memory =
          new ToyMemory(bytes, true, unlocks() ? () -> pages.forEach(locked::remove) : () -> {});
      pins.add(memory);
      return memory;
    }

    @Override
    public CommandQueue newQueue(String name, Priority priority) {
      return new FullQueue(this) {
        @Override
        public void copy(Memory source, long from, Memory target, long to, long byteSize) {
          if (!pins.contains(target)
              || locked.containsAll(pages(ToyMemory.bytesOf(target).address() + to, byteSize))) {
            super.copy(source, from, target, to, byteSize);
          }
        }
      };
    }
  }

  private static final class FewPages extends Paging {
    FewPages(Toy toy) {
      super(toy);
    }

    @Override
    long lockedBytes(long byteSize) {
      return Math.min(byteSize, 2 * MIB);
    }

    @Override
    boolean unlocks() {
      return false;
    }
  }

  private static final class WholePages extends Paging {
    WholePages(Toy toy) {
      super(toy);
    }

    @Override
    long lockedBytes(long byteSize) {
      return byteSize;
    }

    @Override
    boolean unlocks() {
      return true;
    }
  }

  private static final class Retaining extends ToyDriver {
    Retaining(Toy toy) {
      super(toy);
    }

    @Override
    public Region adopt(Object handle, long byteOffset, long byteSize) {
      allocate(byteSize);
      return super.adopt(handle, byteOffset, byteSize);
    }
  }

  private static final class PageTables extends ToyDriver {
    PageTables(Toy toy) {
      super(toy);
    }

    @Override
    public Memory pin(MemorySegment bytes) {
      allocate(8);
      return super.pin(bytes);
    }
  }

  private static final class LastingCode extends ToyDriver {
    private final AtomicLong codeBytes;

    LastingCode(Toy toy, AtomicLong codeBytes) {
      super(toy);
      this.codeBytes = codeBytes;
    }

    @Override
    public CompiledKernel compile(Kernel kernel) {
      codeBytes.addAndGet(4 * KIB);
      return super.compile(kernel);
    }

    @Override
    public OptionalLong freeBytes() {
      return OptionalLong.of(super.freeBytes().orElseThrow() - codeBytes.get());
    }
  }
}
