package dev.ferry.runtime.kernel;

import static java.util.Objects.requireNonNull;

import dev.ferry.Capability;
import dev.ferry.DataType;
import dev.ferry.Kernel;
import dev.ferry.NdArray;
import dev.ferry.internal.View;
import dev.ferry.runtime.device.ArrayStorage;
import dev.ferry.runtime.device.DeviceState;
import dev.ferry.runtime.device.PinnedStorage;
import dev.ferry.runtime.device.Step;
import java.util.Arrays;
import java.util.List;

/** Checks a launch's arguments against its kernel. */
public final class Launches {
  private Launches() {}

  /** Checks a launch of {@code kernel}, and compiles it if need be (KERNEL-1 to KERNEL-4). */
  public static Step prepare(DeviceState device, Kernel kernel, long workItems, Object[] callers) {
    List<Kernel.Parameter> parameters = requireNonNull(kernel, "kernel").parameters();
    // Each element becomes a View, or a scalar of its parameter's own type.
    Object[] values = Arrays.copyOf(callers, callers.length, Object[].class);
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
    return new KernelStep(device, kernel, workItems, values);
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
}
