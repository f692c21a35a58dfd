package dev.ferry.tck.faults;

import static dev.ferry.tck.rig.Rig.KIB;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.ferry.Kernel;
import dev.ferry.spi.CompiledKernel;
import dev.ferry.spi.KernelArgument;
import dev.ferry.spi.Memory;
import dev.ferry.spi.Region;
import dev.ferry.tck.toy.Copy;
import dev.ferry.tck.toy.FullQueue;
import dev.ferry.tck.toy.Toy;
import dev.ferry.tck.toy.ToyDriver;
import dev.ferry.tck.toy.ToyKernel;
import dev.ferry.tck.toy.ToyMemory;
import dev.ferry.tck.toy.ToyQueue;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Fast paths, merges and caches that are right for most requests. */
final class ShortcutFaults {
  private static final String ALIKE = "commandsThatResembleEachOtherAllTakeEffect";
  private static final String PATTERNS = "patternsThatLookAlikeKeepEveryBit";
  private static final String NAMESAKES = "namesakesThatCompileAtOnceKeepTheirOwnBodies";

  private ShortcutFaults() {}

  static List<Fault> all() {
    return List.of(
        new Fault(
                "the aligned path forgets its tail",
                "COPY-2",
                CopyFaults.copying(
                    c ->
                        ((c.from() | c.to()) & 63) == 0 && c.byteSize() > 64
                            ? c.sized(c.byteSize() & ~15)
                            : c))
            .foundBy("everyPairOfAlignmentsWithEveryTail"),
        new Fault(
                "a page of zeros is skipped",
                "COPY-2",
                CopyFaults.copying(c -> () -> (isZeroPage(c) ? c.sized(0) : c).run()))
            .foundBy("zerosAndRepeatedBytesAreCopiedLikeAnyOthers"),
        new Fault(
                "a copy writes back its last word",
                "COPY-2",
                Toy.MINIMAL.withQueues(WritingWords::new))
            .foundBy("queuesWriteNeighbouringBytesAtOnce"),
        new Fault(
                "a repeated copy is dropped",
                "ORDER-1",
                merging((last, next) -> last.equals(next) ? next.sized(0) : next))
            .foundBy("repeatedCopyTakesTheNewBytes"),
        new Fault(
                "copies merge by their targets alone",
                "ORDER-1",
                merging(ShortcutFaults::continued))
            .foundBy(ALIKE),
        new Fault(
                "the source's strides do not count towards the width",
                "COPY-1",
                Toy.FULL.withQueues(TrustingTheTarget::new))
            .foundBy("stridedCopiesOfEveryRankAndAlignment"),
        new Fault(
                "a slice is taken to be whole rows",
                "COPY-1",
                RegionFaults.copying(
                    (own, _) ->
                        own.rank() != 2 || own.byteStride(0) < own.byteStride(1)
                            ? own
                            : RegionFaults.reshaped(
                                own,
                                own::extent,
                                axis ->
                                    own.byteStride(axis) / own.byteStride(1) * own.byteStride(1))))
            .foundBy("stridedCopiesOfEveryRankAndAlignment"),
        new Fault(
                "a fill passes through a double",
                "FILL-1",
                RegionFaults.fillingWith(ShortcutFaults::quieted))
            .foundBy("fillKeepsExactBits"),
        new Fault(
                "a pattern with equal ends is one byte",
                "FILL-1",
                RegionFaults.fillingWith(
                    p -> p.length == 16 && p[0] == p[1] && p[0] == p[15] ? Arrays.copyOf(p, 1) : p))
            .foundBy(PATTERNS),
        new Fault("patterns are cached by their hash", "FILL-1", cachingPatterns())
            .foundBy(PATTERNS),
        new Fault("kernels are cached by their name", "KERNEL-1", cachingKernels(Kernel::toString))
            .foundBy(NAMESAKES),
        new Fault(
                "kernels are cached by their hash",
                "KERNEL-1",
                cachingKernels(kernel -> kernel.cBody().hashCode()))
            .foundBy(NAMESAKES),
        new Fault(
                "C is not compiled",
                "KERNEL-1",
                KernelFaults.compiling(
                    (kernel, real) ->
                        kernel.javaBody().isPresent()
                            ? real.get()
                            : new ToyKernel(kernel, (_, _, _) -> {})))
            .foundBy("kernelWithACBodyAloneRuns"),
        new Fault(
                "an argument is set only if its memory is new",
                "KERNEL-1",
                Toy.FULL.withQueues(KeepingArguments::new))
            .foundBy("eachLaunchHasItsOwnArguments"));
  }

  private static boolean isZeroPage(Copy copy) {
    return ToyMemory.bytesOf(copy.source())
            .asSlice(copy.from(), copy.byteSize())
            .mismatch(MemorySegment.ofArray(new byte[4 * KIB]))
        < 0;
  }

  private static Copy continued(Copy last, Copy next) {
    return last.source() == next.source()
            && last.target() == next.target()
            && last.to() + last.byteSize() == next.to()
        ? next.at(last.from() + last.byteSize(), next.to())
        : next;
  }

  /** {@code twist} changes a copy, given the one before it. */
  private static Toy merging(BinaryOperator<Copy> twist) {
    return Toy.MINIMAL.withQueues(
        driver ->
            new ToyQueue(driver) {
              private @Nullable Runnable last;

              @Override
              protected void submit(Runnable command) {
                super.submit(
                    last instanceof Copy before
                            && command instanceof Copy copy
                            && copy.byteSize() <= 64
                        ? twist.apply(before, copy)
                        : command);
                last = command;
              }
            });
  }

  private static byte[] quieted(byte[] pattern) {
    ByteBuffer bytes = ByteBuffer.wrap(pattern.clone()).order(ByteOrder.nativeOrder());
    if (pattern.length == 4 && Float.isNaN(bytes.getFloat(0))) {
      bytes.putInt(0, bytes.getInt(0) | 1 << 22);
    }
    return bytes.array();
  }

  private static Toy cachingPatterns() {
    Map<List<Integer>, byte[]> cache = new ConcurrentHashMap<>();
    return RegionFaults.fillingWith(
        pattern ->
            cache.computeIfAbsent(List.of(pattern.length, Arrays.hashCode(pattern)), _ -> pattern));
  }

  private static Toy cachingKernels(Function<Kernel, Object> key) {
    Map<Object, CompiledKernel> cache = new ConcurrentHashMap<>();
    return KernelFaults.compiling(
        (kernel, real) -> cache.computeIfAbsent(key.apply(kernel), _ -> real.get()));
  }

  /**
   * Reads the rest of the target's last word when the copy is queued, and writes it with the copy.
   */
  private static final class WritingWords extends ToyQueue {
    WritingWords(ToyDriver driver) {
      super(driver);
    }

    @Override
    public void copy(
        Memory source, long sourceOffset, Memory target, long targetOffset, long byteSize) {
      long end = targetOffset + byteSize;
      MemorySegment rest = ToyMemory.bytesOf(target).asSlice(end, -end & 3);
      MemorySegment old = MemorySegment.ofArray(rest.toArray(JAVA_BYTE));
      super.copy(source, sourceOffset, target, targetOffset, byteSize);
      submit(() -> rest.copyFrom(old));
    }
  }

  private static final class TrustingTheTarget extends FullQueue {
    TrustingTheTarget(ToyDriver driver) {
      super(driver);
    }

    @Override
    public boolean tryCopy(Region source, Region target) {
      long width = Long.lowestOneBit(target.alignment() | source.byteOffset());
      return super.tryCopy(
          RegionFaults.reshaped(source, source::extent, axis -> source.byteStride(axis) & -width),
          target);
    }
  }

  private static final class KeepingArguments extends FullQueue {
    private @Nullable KernelArgument last;

    KeepingArguments(ToyDriver driver) {
      super(driver);
    }

    @Override
    public void launch(CompiledKernel kernel, long workItems, List<KernelArgument> arguments) {
      if (!(last instanceof KernelArgument.Array old
          && arguments.getLast() instanceof KernelArgument.Array array
          && old.memory() == array.memory())) {
        last = arguments.getLast();
      }
      super.launch(kernel, workItems, List.of(arguments.getFirst(), last));
    }
  }
}
