package dev.ferry.tck.rules;

import static dev.ferry.Access.READ_ONLY;
import static dev.ferry.Capability.INTEROP;
import static dev.ferry.Capability.KERNELS;
import static dev.ferry.DataType.INT32;
import static dev.ferry.DataType.INT64;
import static dev.ferry.tck.rig.Expectations.refuses;
import static dev.ferry.tck.rig.Kind.DEVICE;
import static dev.ferry.tck.rig.Kind.PINNED;
import static dev.ferry.tck.rules.Steps.assertWorks;
import static dev.ferry.tck.rules.Steps.recycled;
import static dev.ferry.tck.rules.Steps.requireJavaKernels;
import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.Event;
import dev.ferry.HostArray;
import dev.ferry.Kernel;
import dev.ferry.NativeAction;
import dev.ferry.NativeScope;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import dev.ferry.tck.probe.Probe;
import dev.ferry.tck.rig.Crowd;
import dev.ferry.tck.rig.Kind;
import dev.ferry.tck.rig.Rig;
import dev.ferry.tck.rig.Shadowed;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import org.junit.jupiter.api.function.Executable;

/** Native actions: their order, their scope, and what they may not do. */
final class NativeRules {
  /** Copies as a native library would: through the scope's handles alone. */
  private static <T> void copyNatively(
      Rig rig, Stream stream, Shadowed<T> source, Shadowed<T> target) {
    NdArray<T> from = source.array();
    NdArray<T> to = target.array();
    rig.note("// a native copy from %s to %s".formatted(source, target));
    stream.interop(
        List.of(from),
        List.of(to),
        scope -> {
          if (rig.probe().runsOnHost()) {
            MemorySegment.copy(
                scope.memory(from, MemorySegment.class),
                scope.byteOffset(from),
                scope.memory(to, MemorySegment.class),
                scope.byteOffset(to),
                from.byteSize());
          } else {
            rig.probe()
                .copyNatively(
                    scope.memory(from, Long.class),
                    scope.byteOffset(from),
                    scope.memory(to, Long.class),
                    scope.byteOffset(to),
                    from.byteSize());
          }
        });
    target.expectCopyOf(source);
  }

  @Rule(value = "NATIVE-1", needs = INTEROP)
  void nativeWorkIsOrderedLikeAnOperation(Rig rig) {
    Device device = rig.device();
    rig.probe().delay(device.uploadStream());
    for (Kind kind : List.of(DEVICE, PINNED)) {
      Shadowed<Long> source = rig.noise(DEVICE, INT64, 90);
      Shadowed<Long> target = rig.noise(kind, INT64, 70);
      rig.copy(device.uploadStream(), rig.noise(PINNED, INT64, 90), source);
      rig.copy(device.uploadStream(), target, rig.noise(DEVICE, INT64, 70));
      copyNatively(rig, device.computeStream(), source.subBuffer(7, 40), target.subBuffer(21, 40));
      rig.fill(source, 0L);
      rig.assertMatchesShadowAndClear();
    }
  }

  @Rule(value = "NATIVE-1", needs = INTEROP)
  void scopeCoversTheListedArraysAlone(Rig rig) {
    DeviceArray<Long> array = rig.allocate(INT64, 20);
    DeviceArray<Long> unlisted = rig.allocate(INT64, 20);
    List<NativeScope> leaked = new ArrayList<>();
    rig.stream()
        .interop(
            List.of(array.subBuffer(4, 8)),
            List.of(),
            scope -> {
              leaked.add(scope);
              requireNonNull(scope.context(Long.class));
              requireNonNull(scope.stream(Long.class));
              assertEquals(
                  16,
                  scope.byteOffset(array.subBuffer(7, 1))
                      - scope.byteOffset(array.subBuffer(5, 2)));
              refuses(IllegalArgumentException.class, () -> scope.memory(unlisted, Long.class));
              refuses(
                  IllegalArgumentException.class, () -> scope.byteOffset(array.subBuffer(4, 9)));
              refuses(IllegalArgumentException.class, () -> scope.stream(String.class), "Long");
            });
    refuses(IllegalStateException.class, () -> leaked.getFirst().stream(Long.class));
    for (NdArray<Long> unfit : List.of(HostArray.of(new long[4]), array.withAccess(READ_ONLY))) {
      refuses(
          IllegalArgumentException.class,
          () -> rig.stream().interop(List.of(), List.of(unfit), _ -> fail("The action ran")));
    }
  }

  @Rule(value = "NATIVE-1", needs = INTEROP)
  void resourceIsMadeOnceAndClosedBeforeTheDriver(Rig rig) {
    List<String> life = new CopyOnWriteArrayList<>();
    Probe probe = rig.probe();
    Callable<AutoCloseable> factory =
        () -> {
          life.add("made");
          return () -> life.add(probe.isClosed() ? "closed too late" : "closed");
        };
    for (Stream stream : List.of(rig.stream(), rig.device().computeStream())) {
      stream.interop(List.of(), List.of(), scope -> scope.resource(AutoCloseable.class, factory));
    }
    assertEquals(List.of("made"), life);
    rig.device().close();
    assertEquals(List.of("made", "closed"), life);
  }

  @Rule(value = "ARRAY-3", needs = INTEROP)
  void nativeCodeSeesANewArrayAsZero(Rig rig) {
    Shadowed<Integer> partlyWritten = recycled(rig, DEVICE);
    copyNatively(
        rig,
        rig.stream(),
        rig.noise(DEVICE, INT32, 9).subBuffer(1, 8),
        partlyWritten.subBuffer(3, 8));
    copyNatively(rig, rig.stream(), recycled(rig, DEVICE), rig.noise(DEVICE, INT32, 301));
    rig.assertMatchesShadow();
  }

  @Rule(value = "NATIVE-2", needs = INTEROP)
  void actionRunsOnceOnAPlatformThread(Rig rig) throws Exception {
    Stream stream = rig.stream();
    List<Thread> threads = new CopyOnWriteArrayList<>();
    NativeAction action = _ -> threads.add(Thread.currentThread());
    stream.interop(List.of(), List.of(), action);
    assertEquals(List.of(Thread.currentThread()), threads);
    Crowd.VIRTUAL.run(
        1,
        _ -> {
          stream.interop(List.of(), List.of(), action);
          assertEquals(2, threads.size(), "Runs of the action");
        });
    assertFalse(threads.getLast().isVirtual(), "The action ran on a virtual thread");
  }

  @Rule(value = "NATIVE-2", needs = INTEROP)
  void actionsExceptionPropagatesAndTheDeviceWorksOn(Rig rig) {
    Shadowed<Integer> array = rig.noise(DEVICE, INT32, 8);
    Function<Exception, Executable> throwing =
        exception ->
            () ->
                rig.stream()
                    .interop(
                        List.of(),
                        List.of(array.array()),
                        _ -> {
                          throw exception;
                        });
    Exception unchecked = new ArithmeticException("from the library");
    Exception checked = new IOException("from the library");
    assertSame(unchecked, refuses(ArithmeticException.class, throwing.apply(unchecked)));
    assertSame(
        checked, refuses(UndeclaredThrowableException.class, throwing.apply(checked)).getCause());
    assertWorks(rig);
  }

  @Rule(value = "NATIVE-2", needs = INTEROP)
  void actionMayNotQueueWaitOrClose(Rig rig) {
    Runnable misuse = misuse(rig);
    rig.stream().interop(List.of(), List.of(), _ -> misuse.run());
    assertWorks(rig);
  }

  @Rule(value = "NATIVE-2", needs = KERNELS)
  void javaKernelMayNotQueueWaitOrClose(Rig rig) {
    requireJavaKernels(rig);
    FutureTask<Boolean> misuse = new FutureTask<>(misuse(rig), true);
    rig.stream().launch(Kernel.builder("meddler").java((_, _, _) -> misuse.run()).build(), 1);
    rig.stream().synchronize();
    assertTrue(misuse.isDone(), "The kernel did not run");
    Crowd.join(misuse);
    assertWorks(rig);
  }

  private static Runnable misuse(Rig rig) {
    Device device = rig.device();
    Stream other = rig.keep(device.newStream("other"));
    DeviceArray<Integer> array = rig.allocate(INT32, 4);
    Event event = other.record();
    List<Executable> calls =
        List.of(
            () -> other.fill(array, 1),
            () -> other.copy(HostArray.of(new int[4]), array),
            other::record,
            other::synchronize,
            event::await,
            device::synchronize,
            array::close,
            other::close,
            device::close);
    return () -> calls.forEach(call -> refuses(IllegalStateException.class, call));
  }
}
