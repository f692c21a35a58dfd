package dev.ferry.runtime.lambda;

import dev.ferry.DeviceException;
import dev.ferry.compiler.Fusion;
import dev.ferry.compiler.c.Style;
import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.compiler.ir.Fault;
import dev.ferry.compiler.ir.Program;
import dev.ferry.internal.Shape;
import dev.ferry.internal.View;
import dev.ferry.runtime.device.Draft;
import dev.ferry.runtime.device.Work;
import dev.ferry.runtime.memory.Block;
import dev.ferry.runtime.order.Commands;
import dev.ferry.runtime.plan.Overlap;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Calls of {@code forEach} in a row that one launch can do. Wherever one writes bytes that another
 * touches, both go through the same view at the item's own coordinates.
 */
final class Chain {
  /** How one call uses one of its arrays. */
  private record Operand(
      LambdaCall call, ArraySlot slot, boolean isWritten, boolean isElementwise) {
    View<?, ?, ?> view() {
      return call.view(slot);
    }

    boolean isSameViewAs(Operand other) {
      Shape own = view().shape();
      Shape others = other.view().shape();
      return view().storage() == other.view().storage()
          && view().type() == other.view().type()
          && own.byteOffset() == others.byteOffset()
          && own.hasExtentsOf(others)
          && IntStream.range(0, own.rank()).allMatch(it -> own.stride(it) == others.stride(it));
    }

    boolean mustFollowAllOf(Operand earlier) {
      return (isWritten || earlier.isWritten)
          && view().storage() == earlier.view().storage()
          && !(isElementwise && earlier.isElementwise && isSameViewAs(earlier))
          && Overlap.sharesAByte(view().shape(), earlier.view().shape());
    }
  }

  private final Fusion<Operand> fusion;
  private final List<Operand> operands = new ArrayList<>();

  Chain(Style style) {
    fusion = new Fusion<>(style);
  }

  /** Adds a call that has items, unless it needs a launch of its own. */
  boolean tryAdd(LambdaCall call, Program program) {
    if (!fusion.suits(program, call.items())) {
      return false;
    }
    List<Operand> added = new ArrayList<>();
    Map<ArraySlot, Operand> arrays = new LinkedHashMap<>();
    for (ArraySlot slot : program.accesses().all()) {
      boolean isWritten = program.accesses().written().contains(slot);
      Operand operand = new Operand(call, slot, isWritten, Fusion.isElementwise(program, slot));
      if (operands.stream().anyMatch(operand::mustFollowAllOf)) {
        return false;
      }
      added.add(operand);
      arrays.put(slot, operands.stream().filter(operand::isSameViewAs).findFirst().orElse(operand));
    }
    boolean fits = fusion.tryAdd(program, call.words(), arrays);
    if (fits) {
      operands.addAll(added);
    }
    return fits;
  }

  Fusion<?> fusion() {
    return fusion;
  }

  /** Returns the one launch, given the fusion's program. */
  Work runBy(Executable executable) {
    return new FusedLaunch(executable, fusion.words(), fusion.arrays());
  }

  @SuppressWarnings("ArrayRecordComponent")
  private record FusedLaunch(Executable executable, long[] words, List<Operand> arrays)
      implements Work, Invocation {
    @Override
    public void issue(Commands queue) {
      executable.issue(queue, this);
    }

    @Override
    public void addTo(Draft draft) {
      executable.addTo(draft, this);
    }

    @Override
    public Block block(ArraySlot array) {
      Operand operand = arrays.get(array.index());
      return operand.call().block(operand.slot());
    }

    @Override
    public long byteOffset(ArraySlot array) {
      Operand operand = arrays.get(array.index());
      return operand.call().byteOffset(operand.slot());
    }

    @Override
    public String name(ArraySlot array) {
      return arrays.get(array.index()).view().name();
    }

    @Override
    public long weight() {
      return 1;
    }

    @Override
    public String describe(long item) {
      return arrays.getFirst().call().describe(item);
    }

    @Override
    public DeviceException failure(Fault fault, long item, long[] values) {
      throw new IllegalStateException("Lambdas that can fail are not fused");
    }
  }
}
