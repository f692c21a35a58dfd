package dev.ferry.runtime.kernel;

import dev.ferry.DataType;
import dev.ferry.DeviceException;
import dev.ferry.Kernel;
import dev.ferry.internal.View;
import dev.ferry.runtime.device.ArrayStorage;
import dev.ferry.runtime.host.Workers;
import dev.ferry.runtime.order.Callbacks;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** A launch of a kernel's Java body, as a command for a driver that runs on the host. */
final class JavaLaunch implements Runnable {
  /** Under both of these, waking other threads costs more than they would save. */
  private static final long FEW_ITEMS = 4096;

  private static final long FEW_BYTES = 64 << 10;
  private static final int RANGES = 4 * Runtime.getRuntime().availableProcessors();

  private final Kernel kernel;
  private final long workItems;
  private final Object[] values;
  private final long grain;

  JavaLaunch(Kernel kernel, long workItems, Object[] values, long arrayBytes) {
    this.kernel = kernel;
    this.workItems = workItems;
    this.values = values;
    grain =
        workItems < FEW_ITEMS && arrayBytes < FEW_BYTES
            ? workItems
            : Math.ceilDiv(workItems, RANGES);
  }

  @Override
  public void run() {
    Workers.forEachRange(workItems, grain, this::runRange);
  }

  private void runRange(long from, long to) {
    // The arena ends the segments, so that a body which keeps one cannot reach freed memory.
    try (Arena arena = Arena.ofConfined()) {
      Kernel.JavaBody body = kernel.javaBody().orElseThrow();
      Callbacks.run("a Java kernel", () -> body.run(new Arguments(arena), from, to));
    } catch (RuntimeException | Error e) {
      throw new DeviceException(
          "Kernel '%s' threw in items [%s, %s): %s".formatted(kernel.name(), from, to, e), e);
    }
  }

  private final class Arguments implements Kernel.Arguments {
    private final Arena arena;

    Arguments(Arena arena) {
      this.arena = arena;
    }

    @Override
    public <T> T scalar(String name, DataType<T> type) {
      int index = indexOf(name);
      if (values[index] instanceof View<?, ?, ?> || kernel.parameters().get(index).type() != type) {
        throw missing("scalar '" + name + "' of " + type);
      }
      return type.javaType().cast(values[index]);
    }

    @Override
    public MemorySegment segment(String name) {
      int index = indexOf(name);
      if (!(values[index] instanceof View<?, ?, ?> view)) {
        throw missing("array '" + name + "'");
      }
      MemorySegment segment =
          ((ArrayStorage) view.storage())
              .block()
              .segment()
              .asSlice(view.shape().byteOffset(), view.byteSize())
              .reinterpret(arena, null);
      return kernel.parameters().get(index).role() == Kernel.Role.IN
          ? segment.asReadOnly()
          : segment;
    }

    private int indexOf(String name) {
      List<Kernel.Parameter> parameters = kernel.parameters();
      for (int i = 0; i < parameters.size(); i++) {
        if (name.equals(parameters.get(i).name())) {
          return i;
        }
      }
      throw missing("parameter '" + name + "'");
    }

    private IllegalArgumentException missing(String what) {
      return new IllegalArgumentException(
          "Kernel '%s' has no %s. It has %s".formatted(kernel.name(), what, kernel.parameters()));
    }
  }
}
