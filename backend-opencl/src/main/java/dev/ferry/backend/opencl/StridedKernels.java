package dev.ferry.backend.opencl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.ferry.DeviceException;
import dev.ferry.backend.opencl.checked.Commands;
import dev.ferry.spi.Region;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Copies and fills any region with one launch. Each kernel is compiled when first needed. */
final class StridedKernels implements AutoCloseable {
  private static final int WALK = DeviceKernel.FIRST_ARGUMENT;
  private static final int TARGET = WALK + 1;
  private static final int SOURCE = WALK + 2;
  private static final int TILE = WALK + 3;

  /** The macros that select a kernel in {@code strided.cl}. */
  private enum Name {
    COPY,
    FILL,
    TRANSPOSE
  }

  private final Compiler compiler;
  private final Tuning tuning;
  private final boolean available;
  private final Map<Name, DeviceKernel> kernels = new ConcurrentHashMap<>();

  StridedKernels(Compiler compiler, Tuning tuning, boolean available) {
    this.compiler = compiler;
    this.tuning = tuning;
    this.available = available;
  }

  /** Returns false on a device without a compiler. */
  boolean isAvailable() {
    return available;
  }

  void copy(Commands commands, Region source, Region target) {
    Walk walk = new Walk(source, target);
    boolean tiled = tuning.wordsPerItem() == 1 && walk.transposes();
    DeviceKernel kernel = kernel(tiled ? Name.TRANSPOSE : Name.COPY);
    Walk.Grid grid = tiled ? walk.tiles() : walk.strips(tuning.wordsPerItem());
    kernel.launch(
        commands,
        grid.cells() * (tiled ? kernel.groupSize() : 1),
        handle -> {
          commands.setArgument(handle, WALK, grid.argument());
          commands.setArgument(handle, TARGET, buffer(target));
          commands.setArgument(handle, SOURCE, buffer(source));
          if (tiled) {
            commands.setLocalArgument(
                handle, TILE, (Walk.TILE + 1L) * Walk.TILE * walk.wordBytes());
          }
        });
  }

  /** {@code word} is as long as the region's alignment. */
  void fill(Commands commands, Region target, byte[] word) {
    Walk.Grid grid = new Walk(target, target).strips(tuning.wordsPerItem());
    byte[] pattern = new byte[16];
    for (int at = 0; at < pattern.length; at += word.length) {
      System.arraycopy(word, 0, pattern, at, word.length);
    }
    kernel(Name.FILL)
        .launch(
            commands,
            grid.cells(),
            handle -> {
              commands.setArgument(handle, WALK, grid.argument());
              commands.setArgument(handle, TARGET, buffer(target));
              commands.setArgument(handle, SOURCE, MemorySegment.ofArray(pattern));
            });
  }

  @Override
  public void close() {
    kernels.values().forEach(DeviceKernel::close);
  }

  private DeviceKernel kernel(Name name) {
    return kernels.computeIfAbsent(name, this::compile);
  }

  private DeviceKernel compile(Name name) {
    try (InputStream file = StridedKernels.class.getResourceAsStream("strided.cl")) {
      String source = new String(requireNonNull(file, "strided.cl").readAllBytes(), UTF_8);
      return compiler.compile(
          "#define FERRY_%s\n#define TILE %s\n%s".formatted(name, Walk.TILE, source),
          tuning.groupSize());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (IllegalArgumentException e) {
      throw new DeviceException(
          "The driver did not compile Ferry's " + name + " kernel: " + e.getMessage(), e);
    }
  }

  private static long buffer(Region region) {
    return ((OpenClMemory) region.memory()).buffer();
  }
}
