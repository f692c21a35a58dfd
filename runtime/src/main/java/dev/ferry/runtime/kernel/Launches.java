package dev.ferry.runtime.kernel;

import static java.util.Objects.requireNonNull;

import dev.ferry.Capability;
import dev.ferry.DataType;
import dev.ferry.Kernel;
import dev.ferry.NdArray;
import dev.ferry.Profile.Activity;
import dev.ferry.internal.View;
import dev.ferry.runtime.device.ArrayStorage;
import dev.ferry.runtime.device.DeviceState;
import dev.ferry.runtime.device.Lane;
import dev.ferry.runtime.device.PinnedStorage;
import dev.ferry.runtime.host.ElementBytes;
import dev.ferry.runtime.memory.Block;
import dev.ferry.runtime.order.Use;
import dev.ferry.spi.CompiledKernel;
import dev.ferry.spi.KernelArgument;
import java.util.Arrays;
import java.util.List;

/** Checks a launch's arguments against its kernel, and queues it. */
public final class Launches {
  private Launches() {}

  /** Launches {@code kernel} on a stream (KERNEL-1 to KERNEL-4). */
  public static void launch(Lane lane, Kernel kernel, long workItems, Object[] callers) {
    List<Kernel.Parameter> parameters = requireNonNull(kernel, "kernel").parameters();
    DeviceState device = lane.device();
    // Each element becomes a View, or a scalar of its parameter's own type.
    Object[] values = Arrays.copyOf(callers, callers.length, Object[].class);
    lane.checkUsable();
    checkCall(device, kernel, workItems, values.length);
    for (int i = 0; i < values.length; i++) {
      Kernel.Parameter parameter = parameters.get(i);
      Object value = requireNonNull(values[i], parameter.name());
      values[i] =
          parameter.role() == Kernel.Role.SCALAR
              ? Scalars.widen(kernel, parameter, value)
              : checkArray(device, kernel, parameter, value);
    }
    checkOverlap(kernel, values);
    CompiledKernel compiled = device.runsOnHost() ? null : device.kernels().get(kernel, device);
    if (workItems == 0) {
      return;
    }
    lane.begin();
    try {
      long bytes = 0;
      for (int i = 0; i < values.length; i++) {
        if (values[i] instanceof View<?, ?, ?> view) {
          Use use = parameters.get(i).role() == Kernel.Role.IN ? Use.READ : Use.WRITE;
          lane.use(((ArrayStorage) view.storage()).allocation(), view.shape(), use);
          bytes += view.byteSize();
        }
      }
      List<KernelArgument> arguments =
          compiled == null ? List.of() : forDriver(device, parameters, values);
      lane.register();
      if (compiled == null) {
        lane.onQueue().run(new JavaLaunch(kernel, workItems, values, bytes));
      } else {
        lane.onQueue().launch(compiled, workItems, arguments);
      }
      lane.finish(Activity.KERNEL, kernel.name(), bytes);
    } finally {
      lane.end();
    }
  }

  private static void checkCall(DeviceState device, Kernel kernel, long workItems, int count) {
    device.require(Capability.KERNELS);
    for (Kernel.Parameter parameter : kernel.parameters()) {
      DataType<?> type = parameter.type();
      if (type == DataType.FLOAT64 || type == DataType.COMPLEX128) {
        device.require(Capability.FLOAT64_KERNELS);
      } else if (type == DataType.BOOL || Scalars.isWideUnsigned(type)) {
        device.require(Capability.UNSIGNED_KERNELS);
      }
    }
    if (device.runsOnHost() ? kernel.javaBody().isEmpty() : kernel.cBody().isEmpty()) {
      throw new IllegalArgumentException(
          "Kernel '%s' has no %s, which device %s needs. Add one, or choose another backend with -Dferry.backend."
              .formatted(
                  kernel.name(),
                  device.runsOnHost() ? "Java body, java(...)" : "C body, c(...)",
                  device.info()));
    }
    if (workItems < 0) {
      throw new IllegalArgumentException(
          "Kernel '%s' cannot run on %s work items".formatted(kernel.name(), workItems));
    }
    if (count != kernel.parameters().size()) {
      throw new IllegalArgumentException(
          "Kernel '%s' takes %s arguments, %s, but was given %s"
              .formatted(kernel.name(), kernel.parameters().size(), kernel.parameters(), count));
    }
  }

  private static View<?, ?, ?> checkArray(
      DeviceState device, Kernel kernel, Kernel.Parameter parameter, Object value) {
    if (!(value instanceof NdArray<?> array)) {
      throw unsuitable(kernel, parameter, "a device array", value);
    }
    View<?, ?, ?> view = View.of(array, parameter.name());
    view.checkOpen();
    if (!(view.storage() instanceof ArrayStorage storage) || storage instanceof PinnedStorage) {
      throw unsuitable(kernel, parameter, "a device array", "the host array " + view);
    }
    if (storage.home() != device) {
      throw unsuitable(
          kernel, parameter, "an array of the stream's device", "another device's " + view);
    }
    if (view.type() != parameter.type()) {
      throw unsuitable(kernel, parameter, "an array of " + parameter.type(), view);
    }
    if (!view.shape().isContiguous()) {
      throw unsuitable(
          kernel,
          parameter,
          "a contiguous array",
          "'%s' with %s. Copy it first, or pass its parent and the stride"
              .formatted(view.name(), view.shape()));
    }
    if (parameter.role() != Kernel.Role.OUT) {
      view.checkReadable();
    }
    if (parameter.role() != Kernel.Role.IN) {
      view.checkWritable();
    }
    return view;
  }

  static IllegalArgumentException unsuitable(
      Kernel kernel, Kernel.Parameter parameter, String needed, Object given) {
    return new IllegalArgumentException(
        "Parameter '%s' of kernel '%s' needs %s, but was given %s"
            .formatted(parameter.name(), kernel.name(), needed, given));
  }

  private static void checkOverlap(Kernel kernel, Object[] values) {
    List<Kernel.Parameter> parameters = kernel.parameters();
    for (int i = 0; i < values.length; i++) {
      for (int j = 0; j < i; j++) {
        if (values[i] instanceof View<?, ?, ?> a
            && values[j] instanceof View<?, ?, ?> b
            && a.storage() == b.storage()
            && a.shape().overlaps(b.shape())
            && (parameters.get(i).role() != Kernel.Role.IN
                || parameters.get(j).role() != Kernel.Role.IN)
            && !(a.type() == b.type()
                && a.shape().byteOffset() == b.shape().byteOffset()
                && a.length() == b.length())) {
          throw new IllegalArgumentException(
              "Arguments '%s' and '%s' of kernel '%s' overlap, and one is written: bytes [%s, %s) and [%s, %s) of '%s'"
                  .formatted(
                      parameters.get(j).name(),
                      parameters.get(i).name(),
                      kernel.name(),
                      b.shape().byteOffset(),
                      b.shape().byteEnd(),
                      a.shape().byteOffset(),
                      a.shape().byteEnd(),
                      a.storage().name()));
        }
      }
    }
  }

  private static List<KernelArgument> forDriver(
      DeviceState device, List<Kernel.Parameter> parameters, Object[] values) {
    KernelArgument[] arguments = new KernelArgument[values.length];
    for (int i = 0; i < values.length; i++) {
      if (!(values[i] instanceof View<?, ?, ?> view)) {
        arguments[i] = new KernelArgument.Scalar(bytesOf(parameters.get(i).type(), values[i]));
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
