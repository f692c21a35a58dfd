package dev.ferry.tck.faults;

import static dev.ferry.Capability.INTEROP;
import static dev.ferry.Capability.KERNELS;
import static dev.ferry.DataType.FLOAT32;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.ferry.DeviceException;
import dev.ferry.Kernel;
import dev.ferry.spi.CompiledKernel;
import dev.ferry.spi.KernelArgument;
import dev.ferry.tck.report.Size;
import dev.ferry.tck.rig.Kernels;
import dev.ferry.tck.toy.FullQueue;
import dev.ferry.tck.toy.Toy;
import dev.ferry.tck.toy.ToyDriver;
import dev.ferry.tck.toy.ToyKernel;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** Mistakes in kernels and native actions. */
final class KernelFaults {
  private static final Kernel.JavaBody FUSED_AXPY =
      (arguments, from, to) -> {
        MemorySegment y = arguments.segment("y");
        for (long i = from; i < to; i++) {
          float x = arguments.segment("x").getAtIndex(JAVA_FLOAT, i);
          y.setAtIndex(
              JAVA_FLOAT,
              i,
              Math.fma(arguments.scalar("a", FLOAT32), x, y.getAtIndex(JAVA_FLOAT, i)));
        }
      };

  private KernelFaults() {}

  static List<Fault> all() {
    return List.of(
        new Fault(
            "an argument's offset is ignored",
            "KERNEL-1",
            passing(
                argument ->
                    argument instanceof KernelArgument.Array array
                        ? new KernelArgument.Array(array.memory(), 0)
                        : argument)),
        new Fault(
            "scalars are cut to 32 bits",
            "KERNEL-1",
            passing(
                argument ->
                    argument instanceof KernelArgument.Scalar scalar
                        ? new KernelArgument.Scalar(
                            Arrays.copyOf(Arrays.copyOf(scalar.bytes().toArray(JAVA_BYTE), 4), 16))
                        : argument)),
        new Fault(
            "the last work group has no guard", "KERNEL-1", counting(items -> (items + 15) & ~15)),
        new Fault("a partial work group is dropped", "KERNEL-1", counting(items -> items & ~15)),
        new Fault(
                "the item count is cut to 32 bits",
                "KERNEL-1",
                counting(items -> items & 0xffffffffL))
            .foundBy("moreItemsThanThirtyTwoBitsCount", Size.THOROUGH),
        new Fault("launches share one set of arguments", "ORDER-7", sharingArguments()),
        new Fault(
            "multiply-add is fused",
            "KERNEL-3",
            compiling(
                (kernel, real) ->
                    kernel == Kernels.AXPY ? new ToyKernel(kernel, FUSED_AXPY) : real.get())),
        new Fault(
                "a compile error is swallowed",
                "KERNEL-4",
                onCompileError(kernel -> new ToyKernel(kernel, (_, _, _) -> {})))
            .saying("nothing was thrown"),
        new Fault(
                "the compiler's log is lost",
                "KERNEL-4",
                onCompileError(
                    _ -> {
                      throw new IllegalArgumentException("status -11");
                    }))
            .saying("'no_such_name' is missing"),
        new Fault(
                "a compile error fails the device",
                "KERNEL-4",
                onCompileError(
                    _ -> {
                      throw new DeviceException("status -11");
                    }))
            .saying("Unexpected exception type"),
        new Fault("kernels are offered but absent", "KERNEL-1", Toy.MINIMAL.with(KERNELS))
            .saying("but not launch()"),
        new Fault("a queue has no raw handle", "NATIVE-1", Toy.MINIMAL.with(INTEROP))
            .saying("Long"),
        new Fault(
                "an action runs twice",
                "NATIVE-2",
                acting(
                    action -> {
                      action.run();
                      action.run();
                    }))
            .saying("but was")
            .foundBy("actionRunsOnceOnAPlatformThread", Size.REDUCED),
        new Fault(
                "an action runs on another thread",
                "NATIVE-2",
                acting(action -> CompletableFuture.runAsync(action).join()))
            .saying("but was")
            .foundBy("actionRunsOnceOnAPlatformThread", Size.REDUCED));
  }

  static Toy passing(UnaryOperator<KernelArgument> twist) {
    return Toy.FULL.withQueues(
        driver ->
            new FullQueue(driver) {
              @Override
              public void launch(
                  CompiledKernel kernel, long workItems, List<KernelArgument> arguments) {
                super.launch(kernel, workItems, arguments.stream().map(twist).toList());
              }
            });
  }

  static Toy counting(LongUnaryOperator twist) {
    return compiling(
        (kernel, _) ->
            new ToyKernel(
                kernel,
                (arguments, from, to) ->
                    kernel.javaBody().orElseThrow().run(arguments, from, twist.applyAsLong(to))));
  }

  private static Toy sharingArguments() {
    Map<CompiledKernel, List<KernelArgument>> latest = new ConcurrentHashMap<>();
    return Toy.FULL.withQueues(
        driver ->
            new FullQueue(driver) {
              @Override
              public void launch(
                  CompiledKernel kernel, long workItems, List<KernelArgument> arguments) {
                latest.put(kernel, arguments);
                submit(() -> ((ToyKernel) kernel).run(workItems, latest.get(kernel)));
              }
            });
  }

  static Toy compiling(BiFunction<Kernel, Supplier<CompiledKernel>, CompiledKernel> twist) {
    return Toy.FULL.withDrivers(
        toy ->
            new ToyDriver(toy) {
              @Override
              public CompiledKernel compile(Kernel kernel) {
                return twist.apply(kernel, () -> super.compile(kernel));
              }
            });
  }

  private static Toy onCompileError(Function<Kernel, CompiledKernel> instead) {
    return compiling(
        (kernel, real) -> kernel.javaBody().isPresent() ? real.get() : instead.apply(kernel));
  }

  private static Toy acting(Consumer<Runnable> twist) {
    return Toy.FULL.withQueues(
        driver ->
            new FullQueue(driver) {
              @Override
              public void interop(Runnable action) {
                twist.accept(action);
              }
            });
  }
}
