package dev.ferry.runtime.lambda;

import static java.util.Objects.requireNonNull;

import dev.ferry.Capability;
import dev.ferry.Combiner;
import dev.ferry.DeviceOptions;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.ExactSum;
import dev.ferry.Term1;
import dev.ferry.compiler.Binding;
import dev.ferry.compiler.c.Style;
import dev.ferry.compiler.fold.Folds;
import dev.ferry.compiler.fold.Launch;
import dev.ferry.compiler.fold.Plan;
import dev.ferry.compiler.fold.Processor;
import dev.ferry.compiler.fold.Summation;
import dev.ferry.compiler.front.ValueShape;
import dev.ferry.compiler.ir.Program;
import dev.ferry.compiler.ir.Type;
import dev.ferry.internal.View;
import dev.ferry.runtime.device.DeviceState;
import dev.ferry.runtime.device.Lane;
import dev.ferry.runtime.memory.Block;
import dev.ferry.runtime.memory.Slot;
import dev.ferry.runtime.order.Commands;
import dev.ferry.runtime.plan.CopyPlan;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs the lambdas of one device: {@code forEach}, and the reductions (LAMBDA-1 to LAMBDA-6). */
public final class Lambdas {
  private static final byte[] ZERO = new byte[1];

  private final DeviceState device;
  private final Processor processor;
  private final Target target;

  /** Runs them on {@code device}. */
  public Lambdas(DeviceState device, DeviceOptions options) {
    this.device = device;
    Dump dump = new Dump(options.dumpFolder());
    if (device.runsOnHost()) {
      processor = Processor.JVM;
      target = dump.around(new HostTarget(options.checksRaces()));
    } else {
      processor = Style.of(device.info()) == Style.RUNS ? Processor.CPU_DRIVER : Processor.GPU;
      target = dump.around(new CompiledTarget(device, dump::writeC));
    }
  }

  /** Runs {@code body}, which implements {@code face}, for each item. */
  public void forEach(Lane lane, Extents extents, Class<?> face, Object body) {
    LambdaCall call = bind(lane, extents, face, requireNonNull(body, "body"), null);
    if (extents.count() > 0) {
      Program program = call.prove().body();
      Executable executable = target.load(program);
      lane.begin();
      try {
        call.register(lane);
        executable.issue(lane, lane.onQueue(), call);
        call.finish(lane);
      } finally {
        lane.end();
      }
    }
  }

  /** Returns the join of every item's term. */
  @SuppressWarnings("unchecked") // The shape is that of what the term returns.
  public <T> T reduce(
      Lane lane, Extents extents, Class<?> face, Object term, T ifEmpty, Combiner<T> combiner) {
    requireNonNull(ifEmpty, "ifEmpty");
    LambdaCall call = bindFold(lane, extents, face, term, combiner);
    if (extents.count() == 0) {
      return ifEmpty;
    }
    ValueShape shape = call.binding().shape();
    long[] result = new long[shape.types().size()];
    Plan plan = call.prove().folds().reduce(call.words(), processor, workspaceWords(), null);
    run(lane, call, plan, result);
    return (T) shape.make(Arrays.stream(result).iterator());
  }

  /** Leaves that join in {@code result}, and returns false if there are no items to join. */
  public boolean reduceInto(
      Lane lane,
      Extents extents,
      Class<?> face,
      Object term,
      Combiner<?> combiner,
      View<?, ?, ?> result) {
    LambdaCall call = bindFold(lane, extents, face, term, combiner);
    call.addOutput(result);
    if (result.length() != 1) {
      throw new IllegalArgumentException(
          "reduceInto needs a result of one element, but was given " + result);
    }
    if (extents.count() > 0) {
      Folds.Output output = new Folds.Output(ValueShape.elementOf(result.type()), 1);
      run(
          lane,
          call,
          call.prove().folds().reduce(call.words(), processor, workspaceWords(), output),
          new long[0]);
    }
    return extents.count() > 0;
  }

  /** Leaves in {@code prefixes} the join of the terms up to each item. */
  public void scan(Lane lane, long n, Term1<?> term, Combiner<?> combiner, View<?, ?, ?> prefixes) {
    LambdaCall call = bindFold(lane, Extents.of(n), Term1.class, term, combiner);
    call.addOutput(prefixes);
    if (prefixes.rank() != 1 || prefixes.length() != n) {
      throw new IllegalArgumentException(
          "scan of %s items needs prefixes of rank 1 and that length, but was given %s"
              .formatted(n, prefixes));
    }
    if (n > 0) {
      Folds.Output output =
          new Folds.Output(ValueShape.elementOf(prefixes.type()), prefixes.stride(0));
      run(
          lane,
          call,
          call.prove().folds().scan(call.words(), processor, workspaceWords(), output),
          new long[0]);
    }
  }

  /** Returns the exact sum of every item's term. */
  public ExactSum sum(Lane lane, Extents extents, Class<?> face, Object term) {
    LambdaCall call = bind(lane, extents, face, requireNonNull(term, "term"), null);
    if (extents.count() == 0) {
      return ExactSum.ZERO;
    }
    Type type = call.binding().shape().types().getFirst();
    long[] digits = new long[Summation.wordsFor(type)];
    run(lane, call, call.prove().folds().sum(call.words(), processor), digits);
    return Summation.read(type, digits);
  }

  private LambdaCall bindFold(
      Lane lane, Extents extents, Class<?> face, Object term, Combiner<?> combiner) {
    return bind(
        lane, extents, face, requireNonNull(term, "term"), requireNonNull(combiner, "combiner"));
  }

  private LambdaCall bind(
      Lane lane, Extents extents, Class<?> face, Object lambda, @Nullable Object combiner) {
    lane.checkUsable();
    Binding binding = Binding.of(face, lambda, combiner);
    device.require(Capability.KERNELS);
    return new LambdaCall(device, binding, extents);
  }

  private long workspaceWords() {
    return device.allocator().scratch().slotBytes() / Long.BYTES;
  }

  /** Runs a fold's launches as one operation, and waits for the words that {@code result} holds. */
  private void run(Lane lane, LambdaCall call, Plan plan, long[] result) {
    List<Executable> executables = new ArrayList<>();
    for (Launch launch : plan.launches()) {
      executables.add(target.load(launch.program()));
    }
    long bytes = plan.workspaceWords() * Long.BYTES;
    lane.begin();
    try {
      call.register(lane);
      Commands queue = lane.onQueue();
      try (Slot workspace = device.allocator().scratch().tryLendToQueue(queue, bytes)) {
        if (workspace == null || workspace.block().capacity() < bytes) {
          throw new DeviceOutOfMemoryException(
              "Device %s has no room for the %s bytes that the kernel at %s works in"
                  .formatted(device.info(), bytes, call.binding().name()));
        }
        if (plan.startsFromZero()) {
          device.transfers().fill(queue, workspace.block(), CopyPlan.contiguous(0, 0, bytes), ZERO);
        }
        for (int i = 0; i < executables.size(); i++) {
          executables
              .get(i)
              .issue(lane, queue, call.part(plan.launches().get(i), workspace.block()));
        }
        fetch(queue, workspace.block(), result);
      }
      call.finish(lane);
    } finally {
      lane.end();
    }
  }

  private void fetch(Commands queue, Block workspace, long[] result) {
    MemorySegment words = MemorySegment.ofArray(result);
    if (result.length > 0 && workspace.isAddressable()) {
      queue.drain();
      words.copyFrom(workspace.segment().asSlice(0, words.byteSize()));
    } else if (result.length > 0) {
      CopyPlan plan = CopyPlan.contiguous(0, 0, words.byteSize());
      device.transfers().staged().download(queue, workspace, words, plan);
    }
  }
}
