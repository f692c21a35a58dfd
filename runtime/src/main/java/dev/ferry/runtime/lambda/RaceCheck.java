package dev.ferry.runtime.lambda;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ferry.DeviceException;
import dev.ferry.compiler.ir.Accesses;
import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.compiler.ir.Input;
import dev.ferry.compiler.ir.Instruction.Line;
import dev.ferry.compiler.jvm.Tracer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the first race of a launch whose items run one after another, on the thread that made it.
 *
 * <p>Each number in a block that the launch writes has a cell, which holds the first item to touch
 * it and what that item did. That is enough: a later item that does not race with the first can
 * only have done the same as it, so whatever races with the later one races with the first too.
 */
final class RaceCheck implements Tracer, AutoCloseable {
  private static final int KIND_BITS = 3;
  private static final int KINDS = (1 << KIND_BITS) - 1;
  private static final int PAGE_CELLS = 1024;

  private final Invocation invocation;
  private final long[] addresses;
  private final @Nullable Shadow[] shadows;
  private final Arena arena = Arena.ofConfined();
  private long item;

  RaceCheck(Accesses accesses, Invocation invocation, long[] addresses) {
    this.invocation = invocation;
    this.addresses = addresses;
    shadows = new Shadow[addresses.length];
    for (ArraySlot written : accesses.written()) {
      if (written.isWorkspace() || shadows[written.index()] != null) {
        continue;
      }
      List<ArraySlot> sharers = new ArrayList<>(accesses.all());
      sharers.removeIf(array -> invocation.block(array) != invocation.block(written));
      long sizesAndStarts = 0;
      for (ArraySlot array : sharers) {
        sizesAndStarts |= array.element().partBytes() | addresses[array.index()];
      }
      Shadow shadow = new Shadow(Long.numberOfTrailingZeros(sizesAndStarts));
      sharers.forEach(array -> shadows[array.index()] = shadow);
    }
  }

  @Override
  public void start(long item) {
    this.item = item;
  }

  @Override
  public void touch(long address, Site site) {
    Shadow shadow = shadows[site.array().index()];
    if (shadow == null) {
      return;
    }
    long end = (address + site.array().element().partBytes()) >> shadow.shift;
    int kind = bitOf(site.kind());
    for (long index = address >> shadow.shift; index < end; index++) {
      MemorySegment page = shadow.page(index / PAGE_CELLS);
      long cell = page.getAtIndex(JAVA_LONG, index % PAGE_CELLS);
      if (cell == 0 || cell >>> KIND_BITS == item) {
        page.setAtIndex(JAVA_LONG, index % PAGE_CELLS, cell | item << KIND_BITS | kind);
      } else if ((cell & KINDS) != kind || site.kind() == Kind.WRITE) {
        throw race(address, site, cell);
      }
    }
  }

  private static int bitOf(Kind kind) {
    return switch (kind) {
      case READ -> 1;
      case WRITE -> 2;
      case ADD -> 4;
    };
  }

  private DeviceException race(long address, Site site, long cell) {
    Kind earlier;
    if ((cell & bitOf(Kind.WRITE)) != 0) {
      earlier = Kind.WRITE;
    } else {
      earlier = (cell & bitOf(Kind.ADD)) != 0 && site.kind() != Kind.ADD ? Kind.ADD : Kind.READ;
    }
    Line line = site.line();
    return new DeviceException(
        ("Items race%s: item %s %s element %s of '%s', which item %s %s."
                + " Items run in any order, so none may touch what another writes.")
            .formatted(
                line == null ? "" : " at " + line.file() + ":" + line.number(),
                invocation.describe(item),
                verbOf(site.kind()),
                Arrays.toString(coordinatesOf(address, site.array())),
                invocation.name(site.array()),
                invocation.describe(cell >>> KIND_BITS),
                verbOf(earlier)));
  }

  private static String verbOf(Kind kind) {
    return switch (kind) {
      case READ -> "reads";
      case WRITE -> "writes";
      case ADD -> "adds to";
    };
  }

  private long[] coordinatesOf(long address, ArraySlot array) {
    long[] words = invocation.words();
    long[] strides = new long[array.rank()];
    Arrays.setAll(
        strides, axis -> array.stride(axis) instanceof Input input ? words[input.index()] : 1);
    long rest =
        (address - addresses[array.index()])
            / array.element().partBytes()
            / array.element().parts();
    long[] coordinates = new long[array.rank()];
    Comparator<Integer> widestFirst = Comparator.comparingLong(axis -> -strides[axis]);
    for (int axis : IntStream.range(0, array.rank()).boxed().sorted(widestFirst).toList()) {
      if (strides[axis] > 0) {
        coordinates[axis] = Math.min(rest / strides[axis], words[array.extent(axis).index()] - 1);
        rest -= coordinates[axis] * strides[axis];
      }
    }
    return coordinates;
  }

  @Override
  public void close() {
    arena.close();
  }

  /** The cells of one block, in native pages that are made when they are first touched. */
  private final class Shadow {
    /** A cell stands for {@code 1 << shift} bytes: the smallest number of any view of them. */
    final int shift;

    private final Map<Long, MemorySegment> pages = new HashMap<>();
    private long lastNumber = -1;
    private MemorySegment lastPage = MemorySegment.NULL;

    Shadow(int shift) {
      this.shift = shift;
    }

    MemorySegment page(long number) {
      if (number != lastNumber) {
        lastPage = pages.computeIfAbsent(number, _ -> arena.allocate(JAVA_LONG, PAGE_CELLS));
        lastNumber = number;
      }
      return lastPage;
    }
  }
}
