package dev.ferry.backend.cuda;

import static java.util.Objects.requireNonNull;

import dev.ferry.spi.Region;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.System.Logger.Level;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The kernels of strided.cu, which move the widest items that the alignment allows. */
final class StridedKernels implements AutoCloseable {
  private enum Job {
    COPY,
    TRANSPOSE,
    FILL
  }

  /** Items have 1, 2, 4, 8 or 16 bytes. */
  private static final int SIZES = 5;

  private static final int WIDEST = 16;

  private final CudaModule module;

  private StridedKernels(CudaModule module) {
    this.module = module;
  }

  /** Returns nothing if the driver cannot compile PTX, as in a container that lacks its JIT. */
  static Optional<StridedKernels> load(Context context) {
    List<String> names = Stream.of(Job.values()).flatMap(StridedKernels::names).toList();
    // Only this module may open the resource, so a library cannot do it.
    try (InputStream resource = StridedKernels.class.getResourceAsStream("strided.ptx")) {
      byte[] ptx = requireNonNull(resource, "strided.ptx").readAllBytes();
      return Optional.of(new StridedKernels(new CudaModule(context, ptx, names)));
    } catch (IllegalArgumentException e) {
      System.getLogger("dev.ferry")
          .log(Level.WARNING, "Strided copies and fills on CUDA will be slow: " + e.getMessage());
      return Optional.empty();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Stream<String> names(Job job) {
    String prefix = "ferry_" + job.name().toLowerCase(Locale.ROOT) + "_";
    return IntStream.range(0, SIZES).mapToObj(power -> prefix + (1 << power));
  }

  void copy(Launcher launcher, Region source, Region target) {
    int itemBytes = Math.min(source.alignment(), target.alignment());
    Axes axes = new Axes(source, target, itemBytes);
    launcher.add(CudaMemory.address(source)).add(CudaMemory.address(target));
    if (axes.tryArrangeForTiles()) {
      long tiles = axes.tiles();
      launcher
          .add(tiles)
          .add(axes.struct())
          .launchBlocks(function(Job.TRANSPOSE, itemBytes), tiles);
    } else {
      long items = target.byteSize() / itemBytes;
      launcher.add(items).add(axes.struct()).launchItems(function(Job.COPY, itemBytes), items);
    }
  }

  void fill(Launcher launcher, Region target, byte[] pattern) {
    byte[] repeated = new byte[WIDEST];
    for (int index = 0; index < WIDEST; index++) {
      repeated[index] = pattern[index % pattern.length];
    }
    int itemBytes = target.alignment();
    long items = target.byteSize() / itemBytes;
    launcher
        .add(MemorySegment.ofArray(repeated))
        .add(CudaMemory.address(target))
        .add(items)
        .add(new Axes(target, target, itemBytes).struct())
        .launchItems(function(Job.FILL, itemBytes), items);
  }

  @SuppressWarnings("EnumOrdinal") // the names were listed in that order
  private long function(Job job, int itemBytes) {
    return module.function(job.ordinal() * SIZES + Integer.numberOfTrailingZeros(itemBytes));
  }

  @Override
  public void close() {
    module.close();
  }
}
