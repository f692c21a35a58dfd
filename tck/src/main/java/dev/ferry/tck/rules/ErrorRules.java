package dev.ferry.tck.rules;

import static dev.ferry.Capability.FLOAT64_KERNELS;
import static dev.ferry.Capability.INTEROP;
import static dev.ferry.Capability.KERNELS;
import static dev.ferry.DataType.FLOAT32;
import static dev.ferry.DataType.FLOAT64;
import static dev.ferry.DataType.INT32;
import static dev.ferry.DataType.INT8;
import static dev.ferry.tck.rig.Expectations.refuses;
import static dev.ferry.tck.rig.Kind.DEVICE;
import static dev.ferry.tck.rig.Kind.PINNED;
import static dev.ferry.tck.rules.Steps.assertWorks;
import static dev.ferry.tck.rules.Steps.hold;
import static dev.ferry.tck.rules.Steps.requireJavaKernels;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.base.Throwables;
import dev.ferry.Capability;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceException;
import dev.ferry.Event;
import dev.ferry.HostArray;
import dev.ferry.Kernel;
import dev.ferry.Layout;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import dev.ferry.tck.probe.Call;
import dev.ferry.tck.rig.Crowd;
import dev.ferry.tck.rig.Kernels;
import dev.ferry.tck.rig.Kind;
import dev.ferry.tck.rig.Pace;
import dev.ferry.tck.rig.Rig;
import dev.ferry.tck.rig.Shadowed;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.junit.jupiter.api.function.Executable;

/** Bad calls, and devices that fail. */
final class ErrorRules {

  @Rule("ERROR-1")
  void badCallsNameTheNumbersAndChangeNothing(Rig rig, Kind kind) {
    NdArray<Float> weights = rig.noise(kind, FLOAT32, 100).array().named("weights");
    NdArray<Float> other = rig.noise(DEVICE, FLOAT32, 99).array();
    HostArray<Float> host = rig.noise(PINNED, FLOAT32, 3, 4).host();
    Stream stream = rig.stream();
    int commands = rig.probe().calls(Call.REQUESTS);
    refuses(
        IndexOutOfBoundsException.class, () -> weights.subBuffer(90, 20), 90, 20, 100, "weights");
    refuses(IndexOutOfBoundsException.class, () -> weights.subBuffer(-1, 2), -1);
    refuses(IndexOutOfBoundsException.class, () -> weights.subBuffer(2, Long.MAX_VALUE));
    refuses(IndexOutOfBoundsException.class, () -> host.set(new long[] {1, 4}, 1f), 4);
    refuses(IllegalArgumentException.class, () -> host.get(1), 1, 2);
    refuses(IllegalArgumentException.class, () -> stream.copy(weights, other), 100, 99);
    refuses(IllegalArgumentException.class, () -> stream.copy(other, weights), 100, 99);
    refuses(IllegalStateException.class, () -> stream.toDevice(host));
    assertEquals(commands, rig.probe().calls(Call.REQUESTS), "Driver calls");
    rig.assertMatchesShadow();
  }

  @Rule("ERROR-1")
  @SuppressWarnings("NullAway") // Passing null is the test.
  void nullIsRefused(Rig rig) {
    Device device = rig.device();
    Stream stream = rig.stream();
    NdArray<Float> array = rig.noise(DEVICE, FLOAT32, 4).array();
    for (Executable call :
        List.<Executable>of(
            () -> device.allocate(null, 1),
            () -> device.allocate(INT8, (Layout) null, 1),
            () -> device.allocatePinned(INT8, (long[]) null),
            () -> device.copyOf(null),
            () -> device.map(null),
            () -> device.mapped(null),
            () -> device.newStream(null),
            () -> device.newStream("unranked", null),
            () -> stream.copy(null, array),
            () -> stream.copy(array, null),
            () -> stream.fill(array, null),
            () -> stream.fill(array.subBuffer(0, 0), null),
            () -> stream.toDevice(null),
            () -> stream.launch(null, 1),
            () -> stream.waitFor(null),
            () -> stream.record().await(null),
            () -> array.named(null))) {
      refuses(NullPointerException.class, call);
    }
    rig.assertMatchesShadow();
  }

  @Rule("ERROR-1")
  void capabilityWorksOrIsCleanlyRefused(Rig rig, Capability capability) throws Throwable {
    Stream stream = rig.stream();
    DeviceArray<Double> wide = rig.allocate(FLOAT64, 4);
    Executable use =
        switch (capability) {
          case KERNELS -> () -> stream.launch(Kernels.ADD, 4, 1, wide.reinterpret(INT32));
          case FLOAT64_KERNELS -> () -> stream.launch(Kernels.WIDE_AXPY, 4, 1.0, wide, wide);
          case INTEROP -> () -> stream.interop(List.of(wide), List.of(), _ -> {});
          case UNSIGNED_KERNELS -> () -> TypeRules.launchUnsigned(rig);
          case ADOPT -> () -> rig.keep(new Library(rig, 16)).adopt(INT32, 0, 4).close();
          case PIN ->
              () -> rig.device().pin(HostArray.of(INT32, Arena.ofAuto().allocate(16))).close();
        };
    if (rig.info().supports(capability)) {
      use.execute();
    } else {
      refuses(UnsupportedOperationException.class, use);
      assertEquals(0, rig.probe().calls(Call.COMPILE), "Compilations");
    }
    assertWorks(rig);
  }

  @Rule("ERROR-2")
  void failureInQueuedWorkEndsTheDevice(Rig rig, Crowd crowd) {
    Device device = rig.device();
    Shadowed<Integer> pinned = rig.noise(PINNED, INT32, 50);
    Shadowed<Integer> array = rig.noise(DEVICE, INT32, 50);
    Stream upload = hold(rig, device.uploadStream());
    DeviceException cause = new DeviceException("the kit's first failure");
    rig.probe().failNextCommand(cause);
    upload.copy(pinned.array(), array.array());
    Event event = upload.record();
    device.downloadStream().copy(array.array(), pinned.array());
    assertTrue(device.failure().isEmpty(), "The device failed before the work ran");
    Future<?> waiter = crowd.start(_ -> assertFailsWith(cause, event::await));
    CompletableFuture<Void> future = event.toFuture();
    rig.probe().release();
    Crowd.join(waiter);
    assertInstanceOf(
        DeviceException.class, assertThrows(ExecutionException.class, future::get).getCause());
    assertHasFailed(rig, cause, array.array(), pinned.host());
    assertFailsWith(cause, event::isDone);
  }

  @Rule("ERROR-2")
  void exceptionFromTheDriverEndsTheDevice(Rig parent) {
    for (Call call : List.of(Call.COPY, Call.RECORD, Call.WAIT_FOR)) {
      Rig rig = parent.another(Rig.options());
      HostArray<Integer> pinned = rig.noise(PINNED, INT32, 50).host();
      NdArray<Integer> array = rig.noise(DEVICE, INT32, 50).array();
      rig.device().synchronize();
      Stream slow = Pace.DELAYED.slowStream(rig, "slow");
      RuntimeException cause = new IllegalArgumentException("the kit's failure in " + call);
      rig.probe().throwFromNext(call, cause);
      assertFailsWith(
          cause,
          () -> {
            slow.copy(pinned, array);
            rig.stream().copy(array, pinned);
            rig.stream().synchronize();
          });
      assertHasFailed(rig, cause, array, pinned);
    }
  }

  @Rule(value = "ERROR-2", needs = KERNELS)
  void exceptionFromAJavaKernelEndsTheDevice(Rig parent) {
    requireJavaKernels(parent);
    Rig rig = parent.independent();
    HostArray<Integer> pinned = rig.noise(PINNED, INT32, 50).host();
    NdArray<Integer> array = rig.noise(DEVICE, INT32, 50).array();
    RuntimeException cause = new ArithmeticException("the kit's kernel");
    Kernel.JavaBody body =
        (_, _, _) -> {
          throw cause;
        };
    assertFailsWith(
        cause,
        () -> {
          rig.stream()
              .launch(Kernel.builder("thrower").out("x", INT32).java(body).build(), 50, array);
          rig.device().downloadStream().copy(array, pinned);
          rig.device().downloadStream().synchronize();
          rig.stream().synchronize();
        });
    assertHasFailed(rig, cause, array, pinned);
    assertWorks(parent);
  }

  private static void assertHasFailed(
      Rig rig, Throwable cause, NdArray<Integer> array, HostArray<Integer> pinned) {
    Device device = rig.device();
    Stream stream = rig.stream();
    for (Executable call :
        List.<Executable>of(
            () -> {
              throw device.failure().orElseThrow();
            },
            () -> device.allocate(INT8, 1),
            () -> device.newStream("late"),
            () -> stream.copy(pinned, array),
            () -> stream.copy(array, HostArray.of(new int[50])),
            () -> stream.fill(array, 1),
            () -> pinned.get(0),
            stream::record,
            stream::synchronize,
            device::synchronize)) {
      assertFailsWith(cause, call);
    }
    assertEquals(array.byteSize(), device.memory().usedBytes(), "Used bytes");
    rig.close();
    assertTrue(rig.probe().isClosed(), "The failed device did not close its driver");
  }

  private static void assertFailsWith(Throwable cause, Executable call) {
    DeviceException thrown = refuses(DeviceException.class, call);
    assertTrue(
        Throwables.getCausalChain(thrown).contains(cause),
        () -> "The first cause, " + cause + ", is not behind " + thrown);
  }
}
