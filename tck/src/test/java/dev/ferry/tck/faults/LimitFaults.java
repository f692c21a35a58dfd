package dev.ferry.tck.faults;

import static dev.ferry.tck.rig.Rig.KIB;
import static dev.ferry.tck.rig.Rig.MIB;

import dev.ferry.DeviceException;
import dev.ferry.spi.CompiledKernel;
import dev.ferry.spi.KernelArgument;
import dev.ferry.tck.toy.FullQueue;
import dev.ferry.tck.toy.Toy;
import dev.ferry.tck.toy.ToyDriver;
import dev.ferry.tck.toy.ToyMarker;
import dev.ferry.tck.toy.ToyMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Mistakes that show only past the end of a field, a chunk, a ring or a table. */
final class LimitFaults {
  private static final String SIZES = "sizesAndOffsetsAroundEveryPowerOfTwo";
  private static final String STRIDED = "stridedCopiesPastTheLimitsOfFieldsAndGrids";
  private static final String FILLS = "fillsPastTheLimitsOfFieldsAndGrids";
  private static final String DEEP = "thousandsOfCommandsWaitInOneQueue";

  private LimitFaults() {}

  static List<Fault> all() {
    return List.of(
        new Fault(
                "the last of several full chunks is lost",
                "COPY-2",
                CopyFaults.copying(c -> c.byteSize() == 32 * KIB ? c.sized(16 * KIB) : c))
            .foundBy(SIZES),
        new Fault(
                "a copy ends at 32 MiB",
                "COPY-2",
                CopyFaults.copying(c -> c.sized(Math.min(c.byteSize(), 32 * MIB))))
            .dearlyFoundBy("fortyMegabytesGoThereAndBack"),
        new Fault(
                "an offset passes through a float",
                "COPY-2",
                CopyFaults.copying(c -> c.at((long) (float) c.from(), c.to())))
            .dearlyFoundBy(SIZES),
        new Fault(
                "a row count has 16 bits",
                "COPY-1",
                RegionFaults.copying(
                    (own, _) ->
                        RegionFaults.reshaped(
                            own, axis -> own.extent(axis) & 0xffff, own::byteStride)))
            .dearlyFoundBy(STRIDED),
        new Fault(
                "a pitch has 15 bits",
                "COPY-1",
                RegionFaults.copying(
                    (own, _) ->
                        RegionFaults.reshaped(
                            own, own::extent, axis -> own.byteStride(axis) & 0x7fff)))
            .foundBy(STRIDED),
        new Fault(
                "a pitch has 24 bits",
                "COPY-1",
                RegionFaults.copying(
                    (own, _) ->
                        RegionFaults.reshaped(
                            own, own::extent, axis -> own.byteStride(axis) & 0xffffff)))
            .dearlyFoundBy(STRIDED),
        new Fault(
                "a fill's grid has 65,535 rows",
                "FILL-1",
                RegionFaults.filling(
                    (own, _) ->
                        RegionFaults.reshaped(
                            own, axis -> Math.min(own.extent(axis), 65_535), own::byteStride)))
            .dearlyFoundBy(FILLS),
        new Fault(
                "a fill counts its elements in 24 bits",
                "FILL-1",
                RegionFaults.filling(
                    (own, pattern) ->
                        own.rank() > 0
                            ? own
                            : RegionFaults.line(
                                own, own.runBytes() % ((long) pattern.length << 24))))
            .dearlyFoundBy("fillCoversFourThousandRowsOfFourThousand"),
        new Fault(
                "a launch has 65,535 groups",
                "KERNEL-1",
                KernelFaults.counting(items -> Math.min(items, 65_535 * 256)))
            .dearlyFoundBy("launchCoversFourThousandRowsOfFourThousand"),
        new Fault(
                "a launch of whole groups gets one more",
                "KERNEL-1",
                KernelFaults.counting(items -> items == 2048 ? items + 64 : items))
            .foundBy("itemCountsAroundEveryGroupAndGridSize"),
        new Fault("a launch has 16 arguments", "KERNEL-1", Toy.FULL.withQueues(FewArguments::new))
            .foundBy("thirtyTwoArgumentsKeepTheirPlacesAndSigns"),
        new Fault("a ring of 256 commands overflows", "ORDER-1", ring(256)).foundBy(DEEP),
        new Fault("a ring of 16,384 commands overflows", "ORDER-1", ring(16_384))
            .dearlyFoundBy(DEEP),
        new Fault(
                "a command's number has 16 bits",
                "ORDER-1",
                OrderFaults.marking((queue, position) -> new ToyMarker(queue, position & 0xffff)))
            .dearlyFoundBy(DEEP),
        new Fault("closed markers stay in a table", "ORDER-5", Toy.FULL.withQueues(FewMarkers::new))
            .saying("no more markers")
            .dearlyFoundBy("thousandsOfMarkersKeepTheirPlaces"),
        new Fault(
                "an allocation's number has 7 bits",
                "ARRAY-4",
                Toy.MINIMAL.withDrivers(FewAllocations::new))
            .foundBy("thousandsOfAllocationsKeepTheirOwnBytes"));
  }

  /** A command that finds the ring full takes the place of the one before. */
  private static Toy ring(int size) {
    return Toy.FULL.withQueues(
        driver ->
            new FullQueue(driver) {
              @Override
              protected void submit(Runnable command) {
                synchronized (driver) {
                  if (pending.size() >= size) {
                    pending.removeLast();
                    pending.add(() -> {});
                  }
                  super.submit(command);
                }
              }
            });
  }

  private static final class FewArguments extends FullQueue {
    FewArguments(ToyDriver driver) {
      super(driver);
    }

    @Override
    public void launch(CompiledKernel kernel, long workItems, List<KernelArgument> arguments) {
      List<KernelArgument> passed = new ArrayList<>(arguments);
      if (passed.size() > 16) {
        passed.set(16, new KernelArgument.Scalar(new byte[16]));
      }
      super.launch(kernel, workItems, passed);
    }
  }

  private static final class FewMarkers extends FullQueue {
    private int made;

    FewMarkers(ToyDriver driver) {
      super(driver);
    }

    @Override
    public ToyMarker record() {
      if (++made > 65_536) {
        throw new DeviceException("There are no more markers");
      }
      return super.record();
    }
  }

  private static final class FewAllocations extends ToyDriver {
    private final MemorySegment slab = Arena.ofAuto().allocate(128 * 8 * KIB, 16);
    private final AtomicLong made = new AtomicLong();

    FewAllocations(Toy toy) {
      super(toy);
    }

    @Override
    public ToyMemory allocate(long byteSize) {
      return byteSize > 8 * KIB
          ? super.allocate(byteSize)
          : new ToyMemory(slab.asSlice(made.getAndIncrement() % 128 * 8 * KIB), false, () -> {});
    }
  }
}
