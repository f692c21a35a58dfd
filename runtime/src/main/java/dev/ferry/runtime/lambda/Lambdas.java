package dev.ferry.runtime.lambda;

import static java.util.Objects.requireNonNull;

import dev.ferry.Capability;
import dev.ferry.Combiner;
import dev.ferry.DeviceOptions;
import dev.ferry.ExactSum;
import dev.ferry.Term1;
import dev.ferry.compiler.Binding;
import dev.ferry.compiler.c.Style;
import dev.ferry.compiler.fold.Folds;
import dev.ferry.compiler.fold.Plan;
import dev.ferry.compiler.fold.Processor;
import dev.ferry.compiler.front.ValueShape;
import dev.ferry.compiler.ir.Program;
import dev.ferry.compiler.ir.SumWords;
import dev.ferry.internal.View;
import dev.ferry.runtime.device.DeviceState;
import dev.ferry.runtime.device.Lane;
import dev.ferry.runtime.device.QueuedStep;
import dev.ferry.runtime.device.Step;
import dev.ferry.runtime.device.Work;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs the lambdas of one device: {@code forEach}, and the reductions (LAMBDA-1 to LAMBDA-6). */
public final class Lambdas {
  private final DeviceState device;
  private final Processor processor;
  private final Target target;

  /** Runs them on {@code device}. */
  public Lambdas(DeviceState device, DeviceOptions options) {
    this.device = device;
    Dump dump = new Dump();
    if (device.runsOnHost()) {
      processor = Processor.JVM;
      target = dump.around(new HostTarget(options.checksRaces()));
    } else {
      processor = CompiledTarget.processorOf(device.info());
      target = dump.around(new CompiledTarget(device, dump::writeC));
    }
  }

  /** Runs {@code body}, which implements {@code face}, for each item. */
  public void forEach(Lane lane, Extents extents, Class<?> face, Object body) {
    lane.checkUsable();
    LambdaCall call = bind(extents, face, requireNonNull(body, "body"), null);
    if (extents.count() > 0) {
      ForEachStep.run(lane, call, target.load(call.prove().body()));
    }
  }

  /** Returns a step that does what {@link #forEach} does, with the values that are captured now. */
  public Step prepareForEach(Extents extents, Class<?> face, Object body) {
    LambdaCall call = bind(extents, face, requireNonNull(body, "body"), null);
    Program program = extents.count() > 0 ? call.prove().body() : null;
    return new ForEachStep(call, program, program == null ? null : target.load(program));
  }

  /**
   * Returns what gives the work for each batch of one recording, with as few launches as can be. On
   * the host a launch costs little, and new code would have to warm up again.
   */
  public Function<List<QueuedStep>, List<Work>> newFuser() {
    return device.runsOnHost() ? List::copyOf : new Fuser(target, Style.of(device.info()));
  }

  /** Returns the join of every item's term. */
  @SuppressWarnings("unchecked") // The shape is that of what the term returns.
  public <T> T reduce(
      Lane lane, Extents extents, Class<?> face, Object term, T ifEmpty, Combiner<T> combiner) {
    requireNonNull(ifEmpty, "ifEmpty");
    lane.checkUsable();
    LambdaCall call = bindFold(extents, face, term, combiner);
    if (extents.count() == 0) {
      return ifEmpty;
    }
    ValueShape shape = call.binding().shape();
    long[] result = new long[shape.types().size()];
    Plan plan = call.prove().folds().reduce(call.words(), processor, workspaceWords(), null);
    new FoldStep(device, call, plan, target).run(lane, result);
    return (T) shape.make(Arrays.stream(result).iterator());
  }

  /** Returns a step that leaves that join in {@code result}, and is empty if there are no items. */
  public Step prepareReduceInto(
      Extents extents, Class<?> face, Object term, Combiner<?> combiner, View<?, ?, ?> result) {
    LambdaCall call = bindFold(extents, face, term, combiner);
    call.addOutput(result);
    if (result.length() != 1) {
      throw new IllegalArgumentException(
          "reduceInto needs a result of one element, but was given " + result);
    }
    if (extents.count() == 0) {
      return FoldStep.empty(device, call, target);
    }
    Folds.Output output = new Folds.Output(ValueShape.elementOf(result.type()), 1);
    Plan plan = call.prove().folds().reduce(call.words(), processor, workspaceWords(), output);
    return new FoldStep(device, call, plan, target);
  }

  /** Returns a step that leaves in {@code prefixes} the join of the terms up to each item. */
  public Step prepareScan(long n, Term1<?> term, Combiner<?> combiner, View<?, ?, ?> prefixes) {
    LambdaCall call = bindFold(Extents.of(n), Term1.class, term, combiner);
    call.addOutput(prefixes);
    if (prefixes.rank() != 1 || prefixes.length() != n) {
      throw new IllegalArgumentException(
          "scan of %s items needs prefixes of rank 1 and that length, but was given %s"
              .formatted(n, prefixes));
    }
    if (n == 0) {
      return FoldStep.empty(device, call, target);
    }
    Folds.Output output =
        new Folds.Output(ValueShape.elementOf(prefixes.type()), prefixes.stride(0));
    Plan plan = call.prove().folds().scan(call.words(), processor, workspaceWords(), output);
    return new FoldStep(device, call, plan, target);
  }

  /** Returns the exact sum of every item's term. */
  public ExactSum sum(Lane lane, Extents extents, Class<?> face, Object term) {
    lane.checkUsable();
    LambdaCall call = bind(extents, face, requireNonNull(term, "term"), null);
    if (extents.count() == 0) {
      return ExactSum.ZERO;
    }
    Plan plan = call.prove().folds().sum(call.words(), processor);
    long[] digits = new long[(int) plan.workspaceWords()];
    new FoldStep(device, call, plan, target).run(lane, digits);
    return SumWords.read(digits);
  }

  private LambdaCall bindFold(Extents extents, Class<?> face, Object term, Combiner<?> combiner) {
    return bind(extents, face, requireNonNull(term, "term"), requireNonNull(combiner, "combiner"));
  }

  private LambdaCall bind(
      Extents extents, Class<?> face, Object lambda, @Nullable Object combiner) {
    Binding binding = Binding.of(face, lambda, combiner);
    device.require(Capability.KERNELS);
    return new LambdaCall(device, binding, extents);
  }

  private long workspaceWords() {
    return device.allocator().scratch().slotBytes() / Long.BYTES;
  }
}
