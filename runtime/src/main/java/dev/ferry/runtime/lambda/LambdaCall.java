package dev.ferry.runtime.lambda;

import static java.util.Objects.requireNonNull;

import dev.ferry.DeviceException;
import dev.ferry.Profile.Activity;
import dev.ferry.compiler.Binding;
import dev.ferry.compiler.Variant;
import dev.ferry.compiler.fold.Launch;
import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.compiler.ir.Fault;
import dev.ferry.internal.View;
import dev.ferry.runtime.device.ArrayStorage;
import dev.ferry.runtime.device.DeviceState;
import dev.ferry.runtime.device.Lane;
import dev.ferry.runtime.memory.Block;
import dev.ferry.runtime.order.Use;
import dev.ferry.runtime.plan.Overlap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One call with lambdas, once its arrays have been checked (LAMBDA-2). */
final class LambdaCall implements Invocation {
  private final DeviceState device;
  private final Binding binding;
  private final Extents extents;

  /** By slot, with null for an array that is not touched. A fold's output comes last. */
  private final @Nullable View<?, ?, ?>[] views;

  private long bytes;

  /** The code for this call, once it is known that no item can fail. */
  private @Nullable Variant proved;

  LambdaCall(DeviceState device, Binding binding, Extents extents) {
    this.device = device;
    this.binding = binding;
    this.extents = extents;
    views = new View<?, ?, ?>[binding.foldInputs().firstArray() + 2];
    for (ArraySlot slot : binding.slots()) {
      View<?, ?, ?> view = View.of(binding.array(slot), "captured array");
      if (binding.reads(slot.index())) {
        view.checkReadable();
      }
      add(slot.index(), view);
    }
  }

  /** Adds the array that a fold writes its results to. */
  void addOutput(View<?, ?, ?> output) {
    if (!binding.givesOnly(output.type().javaType())) {
      throw new IllegalArgumentException(
          "The term at %s gives a %s, which %s cannot hold"
              .formatted(binding.name(), binding.shape().javaType().getSimpleName(), output));
    }
    add(views.length - 1, output);
  }

  private void add(int index, View<?, ?, ?> view) {
    if (isWritten(index)) {
      view.checkWritable();
    }
    if (((ArrayStorage) view.storage()).home() != device) {
      throw new IllegalArgumentException(
          "The kernel at %s runs on %s, but %s is another device's array"
              .formatted(binding.name(), device.info(), view));
    }
    for (int other = 0; other < index; other++) {
      if (views[other] instanceof View<?, ?, ?> earlier
          && earlier.storage() == view.storage()
          && (isWritten(index) || isWritten(other))
          && !(earlier.type() == view.type() && Overlap.isSameBytes(earlier.shape(), view.shape()))
          && Overlap.sharesAByte(earlier.shape(), view.shape())) {
        throw new IllegalArgumentException(
            ("The kernel at %s writes a view that overlaps another: %s from byte %s and %s from"
                    + " byte %s. Items run in any order, so write to a separate array")
                .formatted(
                    binding.name(),
                    earlier,
                    earlier.shape().byteOffset(),
                    view,
                    view.shape().byteOffset()));
      }
    }
    views[index] = view;
    bytes += view.byteSize();
  }

  private boolean isWritten(int index) {
    return index == views.length - 1 || binding.writes(index);
  }

  Binding binding() {
    return binding;
  }

  /** Returns the code for this call, which has items. */
  Variant prove() {
    Variant variant = binding.prove(extents.first(), extents.second(), extents.third());
    proved = variant.mayFail() ? null : variant;
    return variant;
  }

  long items() {
    return extents.count();
  }

  /** Returns the sizes of its arrays. */
  long bytes() {
    return bytes;
  }

  private Use useOf(int index, View<?, ?, ?> view) {
    if (!isWritten(index)) {
      return Use.READ;
    }
    boolean isOverwritten =
        proved != null && (index == views.length - 1 || proved.overwrites(index, binding.words()));
    return isOverwritten ? Lane.writing(view.shape()) : Use.WRITE;
  }

  void forEachView(BiConsumer<View<?, ?, ?>, Use> action) {
    for (int i = 0; i < views.length; i++) {
      if (views[i] instanceof View<?, ?, ?> view) {
        action.accept(view, useOf(i, view));
      }
    }
  }

  /** Gives the operation its place among all others on its arrays. */
  void register(Lane lane) {
    for (int i = 0; i < views.length; i++) {
      if (views[i] instanceof View<?, ?, ?> view) {
        lane.use(((ArrayStorage) view.storage()).allocation(), view.shape(), useOf(i, view));
      }
    }
    lane.register();
  }

  void finish(Lane lane) {
    lane.finish(Activity.KERNEL, binding.name(), bytes);
  }

  /** Returns what one of a fold's launches works on. */
  Invocation part(Launch launch, Block workspace) {
    return new FoldPart(this, launch, workspace);
  }

  View<?, ?, ?> view(ArraySlot array) {
    return requireNonNull(views[array.index()]);
  }

  @Override
  public long[] words() {
    return binding.words();
  }

  @Override
  public Block block(ArraySlot array) {
    // An empty view claims nothing, so nothing keeps its own block from being freed.
    return view(array).length() == 0
        ? device.allocator().placeholder()
        : ((ArrayStorage) view(array).storage()).block();
  }

  @Override
  public long byteOffset(ArraySlot array) {
    return view(array).length() == 0 ? 0 : view(array).shape().byteOffset();
  }

  @Override
  public String name(ArraySlot array) {
    return view(array).name();
  }

  @Override
  public long weight() {
    return 1;
  }

  @Override
  public String describe(long item) {
    return extents.describe(item);
  }

  @Override
  public DeviceException failure(Fault fault, long item, long[] values) {
    Throwable cause = binding.exception(fault, values);
    return new DeviceException(
        "The kernel at %s threw in item %s: %s".formatted(binding.name(), describe(item), cause),
        cause);
  }

  private record FoldPart(LambdaCall call, Launch launch, Block workspace) implements Invocation {
    private boolean isWorkspace(ArraySlot array) {
      return array.index() == call.binding.foldInputs().firstArray();
    }

    @Override
    public long[] words() {
      return launch.words();
    }

    @Override
    public Block block(ArraySlot array) {
      return isWorkspace(array) ? workspace : call.block(array);
    }

    @Override
    public long byteOffset(ArraySlot array) {
      return isWorkspace(array) ? 0 : call.byteOffset(array);
    }

    @Override
    public String name(ArraySlot array) {
      return isWorkspace(array) ? "workspace" : call.name(array);
    }

    @Override
    public long weight() {
      return launch.weight();
    }

    @Override
    public String describe(long item) {
      return call.describe(item);
    }

    @Override
    public DeviceException failure(Fault fault, long item, long[] values) {
      return call.failure(fault, item, values);
    }
  }
}
