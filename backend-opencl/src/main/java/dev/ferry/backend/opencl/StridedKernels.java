package dev.ferry.backend.opencl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.backend.opencl.checked.QueueCalls;
import dev.ferry.spi.Region;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.System.Logger.Level;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Copies and fills any region with one launch. Each kernel is compiled when first needed. */
final class StridedKernels implements AutoCloseable {
  private static final int FIRST = 0;
  private static final int END = 1;
  private static final int WALK = 2;
  private static final int TARGET = WALK + 1;
  private static final int SOURCE = WALK + 2;
  private static final int TILE = WALK + 3;

  /** The macros that select a kernel in {@code strided.cl}. */
  private enum Name {
    COPY,
    FILL,
    TRANSPOSE
  }

  private final Hardware hardware;
  private final Compiler compiler;
  private final Tuning tuning;

  private final Map<Name, Optional<DeviceKernel>> kernels = new ConcurrentHashMap<>();

  StridedKernels(Hardware hardware, Compiler compiler, Tuning tuning) {
    this.hardware = hardware;
    this.compiler = compiler;
    this.tuning = tuning;
  }

  /** Queues a copy, or returns false if its kernel is not to be had. */
  boolean tryCopy(InOrderQueue queue, Region source, Region target) {
    Walk walk = new Walk(source, target);
    boolean tiled = tuning.wordsPerItem() == 1 && walk.transposes();
    DeviceKernel kernel = kernel(tiled ? Name.TRANSPOSE : Name.COPY);
    if (kernel == null) {
      return false;
    }
    Walk.Grid grid = tiled ? walk.tiles() : walk.strips(tuning.wordsPerItem());
    long items = grid.cells() * (tiled ? kernel.groupSize() : 1);
    QueueCalls calls = queue.calls();
    kernel.launch(
        queue,
        items,
        (slots, first) -> {
          setWalk(calls, slots, first, items, grid);
          slots.setBuffer(calls, TARGET, memory(target));
          slots.setBuffer(calls, SOURCE, memory(source));
          if (tiled) {
            slots.setLocal(calls, TILE, (Walk.TILE + 1L) * Walk.TILE * walk.wordBytes());
          }
        });
    return true;
  }

  /** Does the same for a fill. {@code word} is as long as the region's alignment. */
  boolean tryFill(InOrderQueue queue, Region target, byte[] word) {
    DeviceKernel kernel = kernel(Name.FILL);
    if (kernel == null) {
      return false;
    }
    Walk.Grid grid = new Walk(target, target).strips(tuning.wordsPerItem());
    byte[] pattern = new byte[16];
    for (int at = 0; at < pattern.length; at += word.length) {
      System.arraycopy(word, 0, pattern, at, word.length);
    }
    QueueCalls calls = queue.calls();
    kernel.launch(
        queue,
        grid.cells(),
        (slots, first) -> {
          setWalk(calls, slots, first, grid.cells(), grid);
          slots.setBuffer(calls, TARGET, memory(target));
          slots.setBytes(calls, SOURCE, MemorySegment.ofArray(pattern));
        });
    return true;
  }

  private static void setWalk(
      QueueCalls calls, ArgumentSlots slots, long first, long end, Walk.Grid grid) {
    slots.setNumber(calls, FIRST, first);
    slots.setNumber(calls, END, end);
    slots.setBytes(calls, WALK, grid.argument());
  }

  @Override
  public void close() {
    try (DeviceKernel _ = compiled(Name.COPY);
        DeviceKernel _ = compiled(Name.FILL);
        DeviceKernel _ = compiled(Name.TRANSPOSE)) {
      // Each is closed, whatever the others throw.
    }
  }

  private @Nullable DeviceKernel compiled(Name name) {
    return kernels.getOrDefault(name, Optional.empty()).orElse(null);
  }

  private @Nullable DeviceKernel kernel(Name name) {
    try {
      return hardware.compiles() ? kernels.computeIfAbsent(name, this::compile).orElse(null) : null;
    } catch (DeviceOutOfMemoryException _) {
      // A full device is still usable (MEM-2), and may have room for the code next time.
      return null;
    }
  }

  private Optional<DeviceKernel> compile(Name name) {
    try (InputStream file = StridedKernels.class.getResourceAsStream("strided.cl")) {
      String source = new String(requireNonNull(file, "strided.cl").readAllBytes(), UTF_8);
      return Optional.of(
          compiler.compile(
              "#define FERRY_%s\n#define TILE %s\n%s".formatted(name, Walk.TILE, source),
              TILE + 1,
              tuning.groupSize()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (IllegalArgumentException e) {
      System.getLogger("dev.ferry")
          .log(
              Level.WARNING,
              "%s did not compile Ferry's %s kernel, so that work takes a slower way: %s"
                  .formatted(hardware, name, e.getMessage()));
      return Optional.empty();
    }
  }

  private static OpenClMemory memory(Region region) {
    return (OpenClMemory) region.memory();
  }
}
