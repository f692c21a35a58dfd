package dev.ferry.mpi;

import static java.util.Objects.requireNonNull;

import dev.ferry.HostArray;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A box of cells with 1 to 3 axes, cut into one block for each rank. It is immutable, and holds no
 * memory. Blocks along an axis differ by at most one cell, and may be empty.
 *
 * <p>The first axes of an array are the grid's. Any more, such as the components of a vector field,
 * travel along whole, and must be equal on all ranks. An array with other extents than a method
 * needs throws {@link IllegalArgumentException}, and an axis that the grid lacks {@link
 * IndexOutOfBoundsException}.
 */
public final class Grid {
  private final World world;
  private final Partition partition;

  Grid(World world, Partition partition) {
    this.world = world;
    this.partition = partition;
  }

  /** Returns a grid like this one in which {@code axes} wrap round too, without waiting. */
  public Grid periodic(int... axes) {
    return new Grid(world, partition.periodic(axes));
  }

  /**
   * Returns a grid like this one that has {@code parts[axis]} blocks along each axis, without
   * waiting. The ranks take the blocks in row-major order.
   *
   * @throws IllegalArgumentException unless there is a positive number for each axis, and their
   *     product is the number of ranks
   */
  public Grid split(int... parts) {
    return new Grid(world, partition.split(parts.clone(), world.size()));
  }

  /** Returns the world whose ranks have the blocks, without waiting. */
  public World world() {
    return world;
  }

  /** Returns the number of cells of this rank's block along {@code axis}, without waiting. */
  public long extent(int axis) {
    return partition.extent(world.rank(), axis);
  }

  /** Returns where in the grid this rank's block starts along {@code axis}, without waiting. */
  public long offset(int axis) {
    return partition.offset(world.rank(), axis);
  }

  /** Returns the number of cells of the whole grid along {@code axis}, without waiting. */
  public long wholeExtent(int axis) {
    return partition.wholeExtent(axis);
  }

  /**
   * Returns an exchange that fills the halo of {@code array} from the neighbouring blocks: faces,
   * edges and corners. The array is this rank's block with {@code width} more cells at both ends of
   * each of the grid's axes. Cells beyond an edge that is not periodic are left alone.
   *
   * <p>It is a collective, and waits. Every rank must then run the exchange equally often, but in
   * any order with other exchanges and messages.
   *
   * @throws IllegalArgumentException on every rank, if {@code width} is negative, or any block is
   *     thinner than that along an axis that is split or periodic
   * @throws IllegalStateException on every rank, if 16,000 halos are open
   * @throws MpiException if the ranks differ in the grid, the width, the type or the further axes
   */
  public Exchange halo(Stream stream, NdArray<?> array, int width) {
    Staging.checkUsable(stream);
    Staging.checkReadable(array);
    Staging.checkWritable(array);
    partition.checkHalo(width);
    checkExtents(array, axis -> extent(axis) + 2L * width, "this rank's block with its halo");
    int tag = world.collectives.agreeOnHalo("halo of width " + width + " for " + contents(array));
    Runnable freeTag = () -> world.collectives.haloTags.giveBack(tag);
    try {
      List<Parcels.Parcel> parcels = Halo.parcels(partition, world.rank(), array, width);
      return new Exchange(
          world, stream, Parcels.forHalo(world, stream, parcels, tag, array), freeTag);
    } catch (RuntimeException e) {
      freeTag.run();
      throw e;
    }
  }

  /**
   * Returns the whole grid on rank {@code root}, as a row-major array that the collector frees, and
   * nothing on the other ranks. Each rank gives its {@code block}, without a halo. It is a
   * collective, and waits.
   *
   * @throws MpiException if the ranks differ in the grid, the root, the type or the further axes
   */
  public <T> Optional<HostArray<T>> gather(Stream stream, NdArray<T> block, int root) {
    checkBlock(stream, block, root);
    HostArray<T> whole = null;
    if (world.rank() == root) {
      long[] extents = extentsFor(block, partition::wholeExtent);
      long byteSize = Arrays.stream(extents).reduce(block.type().byteSize(), Math::multiplyExact);
      MemorySegment bytes = Arena.ofAuto().allocate(byteSize, block.type().byteSize());
      whole = HostArray.of(block.type(), bytes).reshape(extents);
    }
    gather(stream, block, whole, root);
    return Optional.ofNullable(whole);
  }

  /**
   * Does what {@link #gather(Stream, NdArray, int)} does, into any view {@code whole} that shares
   * no bytes with {@code block}. Only the root looks at it; other ranks may pass null. It waits.
   */
  public <T> void gather(Stream stream, NdArray<T> block, @Nullable NdArray<T> whole, int root) {
    checkBlock(stream, block, root);
    Staging.checkReadable(block);
    String call = "gather to rank " + root + " of " + contents(block);
    Collectives collectives = world.collectives;
    if (world.rank() != root) {
      world.staging.read(
          stream,
          block,
          bytes -> collectives.run(call, () -> collectives.send(bytes, root, block)));
      return;
    }
    NdArray<T> target = checkWhole(whole, block);
    Staging.checkWritable(target);
    collectives.run(
        call,
        () -> {
          for (int peer : others()) {
            NdArray<T> part = blockOf(target, peer);
            world.staging.write(stream, part, bytes -> collectives.receive(bytes, peer, part));
          }
          stream.copy(block, blockOf(target, root));
        });
  }

  /**
   * Copies each rank's part of {@code whole}, which is on rank {@code root}, into that rank's
   * {@code block}. Only the root looks at {@code whole}; other ranks may pass null. It is a
   * collective, and waits.
   *
   * @throws MpiException if the ranks differ in the grid, the root, the type or the further axes
   */
  public <T> void scatter(Stream stream, @Nullable NdArray<T> whole, NdArray<T> block, int root) {
    checkBlock(stream, block, root);
    Staging.checkWritable(block);
    String call = "scatter from rank " + root + " of " + contents(block);
    Collectives collectives = world.collectives;
    if (world.rank() != root) {
      world.staging.write(
          stream,
          block,
          bytes -> collectives.run(call, () -> collectives.receive(bytes, root, block)));
      return;
    }
    NdArray<T> source = checkWhole(whole, block);
    Staging.checkReadable(source);
    collectives.run(
        call,
        () -> {
          for (int peer : others()) {
            NdArray<T> part = blockOf(source, peer);
            world.staging.read(stream, part, bytes -> collectives.send(bytes, peer, part));
          }
          stream.copy(blockOf(source, root), block);
        });
  }

  /** Returns the extents, the split and the periodic axes, without waiting. */
  @Override
  public String toString() {
    return partition.toString();
  }

  private int[] others() {
    return IntStream.range(0, world.size()).filter(rank -> rank != world.rank()).toArray();
  }

  private <T> NdArray<T> blockOf(NdArray<T> whole, int rank) {
    NdArray<T> block = whole;
    for (int axis = 0; axis < partition.axes(); axis++) {
      long offset = partition.offset(rank, axis);
      block = block.slice(axis, offset, offset + partition.extent(rank, axis));
    }
    return block;
  }

  private void checkBlock(Stream stream, NdArray<?> block, int root) {
    Staging.checkUsable(stream);
    world.checkRank(root);
    checkExtents(requireNonNull(block, "block"), this::extent, "this rank's block");
  }

  private <T> NdArray<T> checkWhole(@Nullable NdArray<T> given, NdArray<T> block) {
    NdArray<T> whole = requireNonNull(given, "The root must give the whole array");
    long[] needed = extentsFor(block, partition::wholeExtent);
    if (whole.type() != block.type() || !Arrays.equals(whole.extents(), needed)) {
      throw new IllegalArgumentException(
          "The whole of %s is %s%s, but %s was given"
              .formatted(this, block.type(), Arrays.toString(needed), whole));
    }
    return whole;
  }

  private void checkExtents(NdArray<?> array, IntToLongFunction extent, String role) {
    long[] needed = extentsFor(array, extent);
    if (!Arrays.equals(array.extents(), needed)) {
      throw new IllegalArgumentException(
          "On %s, in %s, %s has the extents %s, but %s was given"
              .formatted(world, this, role, Arrays.toString(needed), array));
    }
  }

  /** Returns {@code extent} for the grid's axes, and the extents of {@code array} for any more. */
  private long[] extentsFor(NdArray<?> array, IntToLongFunction extent) {
    return IntStream.range(0, Math.max(array.rank(), partition.axes()))
        .mapToLong(axis -> axis < partition.axes() ? extent.applyAsLong(axis) : array.extent(axis))
        .toArray();
  }

  /** Returns what all ranks' arrays have in common. */
  private String contents(NdArray<?> array) {
    long[] further = Arrays.copyOfRange(array.extents(), partition.axes(), array.rank());
    return array.type() + (further.length == 0 ? "" : Arrays.toString(further)) + " on " + this;
  }
}
