package dev.ferry.runtime.kernel;

import dev.ferry.DataType;
import dev.ferry.Kernel;
import dev.ferry.Profile.Activity;
import dev.ferry.internal.View;
import dev.ferry.runtime.device.ArrayStorage;
import dev.ferry.runtime.device.DeviceState;
import dev.ferry.runtime.device.Draft;
import dev.ferry.runtime.device.Lane;
import dev.ferry.runtime.device.QueuedStep;
import dev.ferry.runtime.host.ElementBytes;
import dev.ferry.runtime.memory.Block;
import dev.ferry.runtime.order.Commands;
import dev.ferry.runtime.order.Use;
import dev.ferry.spi.CompiledKernel;
import dev.ferry.spi.GraphNode;
import dev.ferry.spi.KernelArgument;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A checked launch of a {@link Kernel}. */
final class KernelStep implements QueuedStep {
  private final DeviceState device;
  private final Kernel kernel;
  private final long workItems;

  /** Each is a view, or a scalar of its parameter's own type. */
  private final Object[] values;

  /** It is null on a driver that runs on the host. */
  private final @Nullable CompiledKernel compiled;

  private final long bytes;

  KernelStep(DeviceState device, Kernel kernel, long workItems, Object[] values) {
    this.device = device;
    this.kernel = kernel;
    this.workItems = workItems;
    this.values = values;
    compiled = device.runsOnHost() ? null : device.kernels().get(kernel, device);
    long sum = 0;
    for (Object value : values) {
      if (value instanceof View<?, ?, ?> view) {
        sum += view.byteSize();
        if (view.length() == 0 && compiled != null && workItems > 0) {
          // A shortage must show before the launch has a place in the order.
          var _ = device.whileAlive(device.allocator()::placeholder);
        }
      }
    }
    bytes = sum;
  }

  private Use useOf(int index) {
    return kernel.parameters().get(index).role() == Kernel.Role.IN ? Use.READ : Use.WRITE;
  }

  @Override
  public void forEachView(BiConsumer<View<?, ?, ?>, Use> action) {
    for (int i = 0; i < values.length; i++) {
      if (values[i] instanceof View<?, ?, ?> view) {
        action.accept(view, useOf(i));
      }
    }
  }

  @Override
  public boolean isEmpty() {
    return workItems == 0;
  }

  @Override
  public void run(Lane lane) {
    lane.begin();
    try {
      for (int i = 0; i < values.length; i++) {
        if (values[i] instanceof View<?, ?, ?> view) {
          lane.use(((ArrayStorage) view.storage()).allocation(), view.shape(), useOf(i));
        }
      }
      lane.register();
      issue(lane.onQueue());
      lane.finish(Activity.KERNEL, kernel.name(), bytes);
    } finally {
      lane.end();
    }
  }

  @Override
  public Activity activity() {
    return Activity.KERNEL;
  }

  @Override
  public long bytes() {
    return bytes;
  }

  @Override
  public void issue(Commands queue) {
    if (compiled == null) {
      queue.run(new JavaLaunch(kernel, workItems, values, bytes));
    } else {
      queue.launch(compiled, workItems, arguments());
    }
  }

  @Override
  public void addTo(Draft draft) {
    if (compiled == null) {
      draft.add(new JavaLaunch(kernel, workItems, values, bytes));
    } else {
      draft.add(new GraphNode.Launch(compiled, workItems, arguments()));
    }
  }

  private List<KernelArgument> arguments() {
    KernelArgument[] arguments = new KernelArgument[values.length];
    for (int i = 0; i < values.length; i++) {
      if (!(values[i] instanceof View<?, ?, ?> view)) {
        arguments[i] =
            new KernelArgument.Scalar(bytesOf(kernel.parameters().get(i).type(), values[i]));
      } else if (view.length() == 0) {
        arguments[i] = new KernelArgument.Array(device.allocator().placeholder().memory(), 0);
      } else {
        Block block = ((ArrayStorage) view.storage()).block();
        arguments[i] = new KernelArgument.Array(block.memory(), view.shape().byteOffset());
      }
    }
    return List.of(arguments);
  }

  private static <T> byte[] bytesOf(DataType<T> type, Object value) {
    return ElementBytes.of(type, type.javaType().cast(value));
  }
}
