package dev.ferry.runtime.transfer;

import static dev.ferry.DataType.INT32;
import static dev.ferry.DataType.INT64;
import static dev.ferry.DataType.INT8;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.ferry.Capability;
import dev.ferry.DeviceException;
import dev.ferry.DeviceInfo;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.Kernel;
import dev.ferry.runtime.memory.Block;
import dev.ferry.runtime.order.Background;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.CompiledKernel;
import dev.ferry.spi.KernelArgument;
import java.lang.System.Logger.Level;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A device's kernel that does a table of small copies. It is plain C, so any backend with kernels
 * can run it. Compiling takes as long as very many copies, so it starts only when a program has
 * shown that it makes such copies, and no copy waits for it.
 */
public final class ScatterKernel {
  /** An entry is an offset in the source, an offset in the target and a size. */
  static final int ENTRY_BYTES = 3 * Long.BYTES;

  private static final long RUNS_BEFORE_COMPILING = 4096;

  /** On a GPU neighbouring items run together, so they share an entry. */
  private static final int ITEMS_AN_ENTRY_ON_GPU = 32;

  private final boolean isSupported;
  private final int itemsAnEntry;
  private final Function<Kernel, CompiledKernel> compiler;
  private final AtomicLong missedRuns = new AtomicLong();
  private volatile @Nullable CompiledKernel compiled;

  /** Compiles nothing yet. {@code compiler} owns what it returns. */
  public ScatterKernel(DeviceInfo device, Function<Kernel, CompiledKernel> compiler) {
    this.compiler = compiler;
    isSupported = device.supports(Capability.KERNELS);
    itemsAnEntry = device.kind() == DeviceInfo.Kind.CPU ? 1 : ITEMS_AN_ENTRY_ON_GPU;
  }

  static long tableBytes(Runs runs) {
    return (long) runs.size() * ENTRY_BYTES;
  }

  /** Writes an entry of the table that starts at {@code table}. */
  static void put(MemorySegment memory, long table, int entry, long from, long to, long bytes) {
    long at = table + (long) entry * ENTRY_BYTES;
    memory.set(JAVA_LONG_UNALIGNED, at, from);
    memory.set(JAVA_LONG_UNALIGNED, at + Long.BYTES, to);
    memory.set(JAVA_LONG_UNALIGNED, at + 2 * Long.BYTES, bytes);
  }

  boolean isReady() {
    return compiled != null;
  }

  /** Returns whether the kernel is compiled. If not, the runs count towards compiling it. */
  boolean isReadyFor(Runs runs) {
    if (isReady()) {
      return true;
    }
    long before = missedRuns.getAndAdd(runs.size());
    if (isSupported
        && before < RUNS_BEFORE_COMPILING
        && before + runs.size() >= RUNS_BEFORE_COMPILING) {
      try {
        Background.THREADS.execute(this::compile);
      } catch (OutOfMemoryError noMoreThreads) {
        missedRuns.set(0);
      }
    }
    return false;
  }

  private String body() {
    return """
      int64_t entry = 3 * (i / %1$s), first = i %% %1$s;
      int64_t from = table[entry], to = table[entry + 1], size = table[entry + 2];
      if (((from | to | size) & 3) == 0) {
        from /= 4; to /= 4; size /= 4;
        for (int64_t k = first; k < size; k += %1$s) targetWords[to + k] = sourceWords[from + k];
      } else {
        for (int64_t k = first; k < size; k += %1$s) targetBytes[to + k] = sourceBytes[from + k];
      }
      """
        .formatted(itemsAnEntry);
  }

  private void compile() {
    Kernel kernel =
        Kernel.builder("scatter")
            .in("table", INT64)
            .in("sourceWords", INT32)
            .in("sourceBytes", INT8)
            .inOut("targetWords", INT32)
            .inOut("targetBytes", INT8)
            .c(body())
            .build();
    try {
      compiled = compiler.apply(kernel);
    } catch (DeviceOutOfMemoryException e) {
      missedRuns.set(0);
    } catch (DeviceException | IllegalArgumentException | IllegalStateException e) {
      // The device has failed or closed, which its callers will learn, or its compiler refuses.
      System.getLogger("dev.ferry").log(Level.DEBUG, "Scattered copies stay separate", e);
    }
  }

  /** Queues the copies of the table at the start of {@code table}, unless there is no room to. */
  boolean tryLaunch(CommandQueue driver, Block table, int entries, Block source, Block target) {
    CompiledKernel kernel = compiled;
    if (kernel == null) {
      return false;
    }
    KernelArgument from = new KernelArgument.Array(source.memory(), 0);
    KernelArgument to = new KernelArgument.Array(target.memory(), 0);
    try {
      driver.launch(
          kernel,
          (long) entries * itemsAnEntry,
          List.of(new KernelArgument.Array(table.memory(), 0), from, from, to, to));
      return true;
    } catch (DeviceOutOfMemoryException e) {
      return false;
    }
  }
}
