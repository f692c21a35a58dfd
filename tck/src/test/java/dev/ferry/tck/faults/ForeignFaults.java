package dev.ferry.tck.faults;

import dev.ferry.Priority;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.Memory;
import dev.ferry.spi.Region;
import dev.ferry.tck.toy.FullQueue;
import dev.ferry.tck.toy.Toy;
import dev.ferry.tck.toy.ToyDriver;
import dev.ferry.tck.toy.ToyMarker;
import dev.ferry.tck.toy.ToyMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;

/** Mistakes with memory that is lent, adopted, pinned or another device's. */
final class ForeignFaults {
  private ForeignFaults() {}

  static List<Fault> all() {
    return List.of(
        new Fault("adopt ignores the byte offset", "ADOPT-1", Toy.FULL.withDrivers(Unshifted::new)),
        new Fault("adopt makes a copy", "ADOPT-1", Toy.FULL.withDrivers(Copying::new)),
        new Fault(
            "closing a wrapper wipes the memory", "ADOPT-2", Toy.FULL.withDrivers(Wiping::new)),
        new Fault(
                "adopted memory has a place of its own",
                "ADOPT-3",
                Toy.FULL.withDrivers(Copying::new))
            .saying("nothing was thrown"),
        new Fault("pin makes a copy", "PIN-1", Toy.FULL.withDrivers(Copying::new)),
        new Fault(
            "another device's memory is copied", "COPY-5", Toy.FULL.withDrivers(Copying::new)),
        new Fault(
            "work on a loan's stream is lost", "LOAN-1", Toy.FULL.withDrivers(Forgetful::new)));
  }

  private static final class Unshifted extends ToyDriver {
    Unshifted(Toy toy) {
      super(toy);
    }

    @Override
    public Region adopt(Object handle, long byteOffset, long byteSize) {
      return super.adopt(handle, byteOffset % 16, byteSize);
    }
  }

  private static final class Copying extends ToyDriver {
    Copying(Toy toy) {
      super(toy);
    }

    private static Memory copyOf(Memory memory) {
      MemorySegment bytes = ToyMemory.bytesOf(memory);
      MemorySegment copy = Arena.ofAuto().allocate(bytes.byteSize(), 16).copyFrom(bytes);
      return new ToyMemory(copy, memory.segment().isPresent(), () -> {});
    }

    @Override
    public Region adopt(Object handle, long byteOffset, long byteSize) {
      Region bytes = super.adopt(handle, byteOffset, byteSize);
      return bytes.withMemory(copyOf(bytes.memory()));
    }

    @Override
    public Memory pin(MemorySegment bytes) {
      return copyOf(super.pin(bytes));
    }

    @Override
    public Optional<Memory> tryReach(Memory other) {
      return super.tryReach(other).map(Copying::copyOf);
    }
  }

  private static final class Wiping extends ToyDriver {
    Wiping(Toy toy) {
      super(toy);
    }

    @Override
    public Region adopt(Object handle, long byteOffset, long byteSize) {
      Region bytes = super.adopt(handle, byteOffset, byteSize);
      ToyMemory memory = (ToyMemory) bytes.memory();
      return bytes.withMemory(memory.releasedBy(() -> memory.bytes().fill((byte) 0)));
    }
  }

  /** A queue that has had no command of Ferry's is taken to be idle. */
  private static final class Forgetful extends ToyDriver {
    Forgetful(Toy toy) {
      super(toy);
    }

    @Override
    public CommandQueue newQueue(String name, Priority priority) {
      return new FullQueue(this) {
        private boolean hadOnlyActions;

        @Override
        public void interop(Runnable action) {
          hadOnlyActions = submitted() == 0;
          action.run();
        }

        @Override
        public ToyMarker record() {
          return hadOnlyActions ? new ToyMarker(this, 0) : super.record();
        }
      };
    }
  }
}
