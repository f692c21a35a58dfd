package dev.ferry.tck.faults;

import com.google.common.primitives.Bytes;
import dev.ferry.spi.Region;
import dev.ferry.tck.toy.FullQueue;
import dev.ferry.tck.toy.Toy;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.IntToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Mistakes in strided copies and in fills. */
final class RegionFaults {
  private RegionFaults() {}

  static List<Fault> all() {
    return List.of(
        new Fault(
            "the pitches are swapped",
            "COPY-1",
            copying((own, other) -> reshaped(own, own::extent, other::byteStride))),
        new Fault(
            "the last row is left out",
            "COPY-1",
            copying(
                (own, _) ->
                    reshaped(
                        own, axis -> own.extent(axis) - (axis == 0 ? 1 : 0), own::byteStride))),
        new Fault(
            "axes beyond the third are ignored",
            "COPY-1",
            copying(
                (own, _) ->
                    reshaped(own, axis -> axis < 3 ? own.extent(axis) : 1, own::byteStride))),
        new Fault(
            "one memory has one pitch",
            "COPY-3",
            copying(
                (own, other) ->
                    own.memory() == other.memory()
                        ? reshaped(
                            own,
                            own::extent,
                            axis -> Math.min(own.byteStride(axis), other.byteStride(axis)))
                        : own)),
        new Fault(
            "the fill pattern is reversed",
            "FILL-1",
            fillingWith(pattern -> Bytes.toArray(Bytes.asList(pattern).reversed()))),
        new Fault(
            "a fill repeats its first byte",
            "FILL-1",
            fillingWith(pattern -> Arrays.copyOf(pattern, 1))),
        new Fault(
            "a pattern is cut to 8 bytes",
            "FILL-1",
            fillingWith(pattern -> Arrays.copyOf(pattern, Math.min(8, pattern.length)))),
        new Fault(
            "a fill ignores strides",
            "FILL-1",
            filling((target, _) -> line(target, target.byteSize()))),
        new Fault(
            "a fill misses its last element",
            "FILL-1",
            filling(
                (target, pattern) ->
                    target.rank() > 0 ? target : line(target, target.runBytes() - pattern.length))),
        new Fault(
            "memory is taken to be zero already",
            "ARRAY-3",
            filling(
                (target, pattern) ->
                    Arrays.equals(pattern, new byte[pattern.length]) ? line(target, 0) : target)));
  }

  /** {@code twist} changes each side, given the other. */
  static Toy copying(BinaryOperator<Region> twist) {
    return Toy.FULL.withQueues(
        driver ->
            new FullQueue(driver) {
              @Override
              public boolean tryCopy(Region source, Region target) {
                return super.tryCopy(twist.apply(source, target), twist.apply(target, source));
              }
            });
  }

  static Toy fillingWith(UnaryOperator<byte[]> twist) {
    return Toy.FULL.withQueues(
        driver ->
            new FullQueue(driver) {
              @Override
              public boolean tryFill(Region target, byte[] pattern) {
                return super.tryFill(target, twist.apply(pattern));
              }
            });
  }

  static Toy filling(BiFunction<Region, byte[], Region> twist) {
    return Toy.FULL.withQueues(
        driver ->
            new FullQueue(driver) {
              @Override
              public boolean tryFill(Region target, byte[] pattern) {
                return super.tryFill(twist.apply(target, pattern), pattern);
              }
            });
  }

  static Region line(Region region, long runBytes) {
    return new Region(region.memory(), region.byteOffset(), runBytes, new long[0], new long[0]);
  }

  static Region reshaped(Region region, IntToLongFunction extent, IntToLongFunction stride) {
    return new Region(
        region.memory(),
        region.byteOffset(),
        region.runBytes(),
        IntStream.range(0, region.rank()).mapToLong(extent).toArray(),
        IntStream.range(0, region.rank()).mapToLong(stride).toArray());
  }
}
