package dev.ferry.system;

import static dev.ferry.DataType.INT32;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.base.Throwables;
import dev.ferry.BackendUnavailableException;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceException;
import dev.ferry.DeviceOptions;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.HostArray;
import dev.ferry.Stream;
import dev.ferry.system.watch.Target;
import dev.ferry.tck.probe.Call;
import dev.ferry.tck.probe.Fault;
import dev.ferry.tck.probe.Watch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.FutureTask;
import java.util.function.BiFunction;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Fails each driver call of {@link Tour} in turn (ERROR-2, MEM-2, LIFE-5). */
@Tag("seeded")
class FaultTest {
  /** How many calls of a kind fail on a native driver, which compiles for each device. */
  private static final int SAMPLES = Run.times(1, Integer.MAX_VALUE, 3);

  private static final EnumSet<Call> GRAPH_CALLS =
      EnumSet.of(Call.BUILD_GRAPH, Call.REPLAY, Call.CLOSE_GRAPH);

  private final SplittableRandom random = new SplittableRandom(Run.SEED);
  private final Watch peerWatch = new Watch();
  private final Device peer = Target.MINIMAL.open(peerWatch);
  private DeviceOptions options = DeviceOptions.defaults();
  private boolean hasLambdas;
  private @TempDir Path folder;

  @AfterEach
  void theOtherDeviceIsUnharmed() {
    try (peer) {
      peer.synchronize();
      assertEquals(0, peer.memory().usedBytes());
    }
    peerWatch.assertClean();
  }

  @ParameterizedTest
  @EnumSource
  void aFailedCallFailsTheDeviceAndLeaksNothing(Target target) throws IOException {
    sweep(target, EnumSet.allOf(Call.class), this::failure, this::expectFailure);
  }

  /** A virtual thread waits through another thread, and with no pool memory is freed on the way. */
  @ParameterizedTest
  @EnumSource(names = {"CPU", "MINIMAL"})
  void soItDoesOnAVirtualThreadWithNoPool(Target target) throws Exception {
    options = options.withoutPool();
    FutureTask<Target> sweep =
        new FutureTask<>(
            () -> {
              aFailedCallFailsTheDeviceAndLeaksNothing(target);
              return target;
            });
    Thread.startVirtualThread(sweep);
    sweep.get();
  }

  @Test
  void theTourMakesEveryKindOfCall() throws IOException {
    Run.needs(Target.OPENCL);
    Watch watch = new Watch();
    for (Target target : List.of(Target.CPU, Target.MINIMAL, Target.OPENCL)) {
      try (Device device = target.open(watch)) {
        tour(device);
      }
    }
    assertMade(EnumSet.complementOf(GRAPH_CALLS), watch);
  }

  @Test
  void theTourReplaysAGraphWhereTheDriverHasThem() throws IOException {
    Run.needs(Target.CUDA);
    Watch watch = new Watch();
    try (Device device = Target.CUDA.open(watch)) {
      tour(device);
    }
    assertMade(GRAPH_CALLS, watch);
  }

  private static void assertMade(Set<Call> calls, Watch watch) {
    for (Call call : calls) {
      assertNotEquals(0, watch.count(Set.of(call)), call::name);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aShortageLeavesTheDeviceUsable(Target target) throws IOException {
    RuntimeException shortage = new DeviceOutOfMemoryException("injected");
    Set<Call> calls = EnumSet.copyOf(Call.NEEDING_ROOM);
    sweep(target, calls, (call, n) -> Fault.once(call, n, shortage), this::expectRecovery);
    sweep(target, calls, (call, n) -> Fault.from(call, n, shortage), this::expectRecovery);
  }

  @ParameterizedTest
  @EnumSource(names = {"CPU", "OPENCL", "CUDA"})
  void lambdasAndProductsMeetFaultsInTheSameWay(Target target) throws IOException {
    assumeTrue(
        target == Target.CPU || Run.THOROUGH, "It runs long. Add -Dferry.tck.thorough=true.");
    hasLambdas = true;
    aFailedCallFailsTheDeviceAndLeaksNothing(target);
    aShortageLeavesTheDeviceUsable(target);
  }

  @Test
  void aLaunchThatFindsNoRoomForItsLedgerKeepsNothing() {
    Run.needs(Target.OPENCL);
    Watch watch = new Watch();
    try (Device device = Target.OPENCL.open(watch);
        DeviceArray<Integer> x = device.copyOf(HostArray.of(new int[] {1, 1}));
        DeviceArray<Integer> y = device.allocate(INT32, 2)) {
      Runnable lookUp = () -> device.defaultStream().forEach(2, i -> y.set(i, x.get(x.get(i))));
      watch.inject(Fault.from(Call.ALLOCATE_PINNED, 1, new DeviceOutOfMemoryException("injected")));
      assertThrows(DeviceOutOfMemoryException.class, lookUp::run);
      long held = memoryHeld(watch);
      assertThrows(DeviceOutOfMemoryException.class, lookUp::run);
      assertEquals(held, memoryHeld(watch));
      watch.inject(null);
      lookUp.run();
      assertEquals(1, y.get(1));
    }
    watch.assertClean();
  }

  private static long memoryHeld(Watch watch) {
    return watch.count(Set.of(Call.ALLOCATE)) - watch.count(Set.of(Call.CLOSE_MEMORY));
  }

  private Fault failure(Call call, long number) {
    return Fault.once(
        call,
        number,
        random.nextBoolean()
            ? new DeviceException("injected")
            : new IllegalStateException("injected"));
  }

  private interface Expectation {
    void check(Device device, Watch watch, Fault fault) throws IOException;
  }

  private void sweep(
      Target target, Set<Call> calls, BiFunction<Call, Long, Fault> faults, Expectation expectation)
      throws IOException {
    Run.needs(target);
    Watch sound = new Watch();
    try (Device device = target.open(sound, options)) {
      tour(device);
    }
    sound.assertClean();
    int most = target.backend().equals("cpu") ? Integer.MAX_VALUE : hasLambdas ? 1 : SAMPLES;
    int tried = 0;
    int struck = 0;
    for (Call call : calls) {
      long count = sound.count(Set.of(call));
      LongStream numbers =
          count <= most ? LongStream.rangeClosed(1, count) : random.longs(most, 1, count + 1);
      for (long number : numbers.toArray()) {
        Fault fault = faults.apply(call, number);
        tried++;
        try {
          struck += strike(target, fault, expectation) ? 1 : 0;
        } catch (RuntimeException | AssertionError e) {
          throw new AssertionError("With seed %s and %s: %s".formatted(Run.SEED, fault, e), e);
        }
      }
    }
    // How often Ferry polls depends on timing, so a few of the numbers may never come up.
    assertTrue(2 * struck > tried, "only " + struck + " of " + tried + " faults were reached");
  }

  private boolean strike(Target target, Fault fault, Expectation expectation) throws IOException {
    Watch watch = new Watch();
    watch.inject(fault);
    try (Device device = tryOpen(target, watch, fault)) {
      if (device != null) {
        expectation.check(device, watch, fault);
      }
    }
    watch.assertClean();
    return watch.hasFaulted();
  }

  private @Nullable Device tryOpen(Target target, Watch watch, Fault fault) {
    try {
      return target.open(watch, options);
    } catch (BackendUnavailableException | DeviceException | DeviceOutOfMemoryException e) {
      assertCausedBy(fault, e);
      return null;
    }
  }

  private void expectFailure(Device device, Watch watch, Fault fault) throws IOException {
    Stream stream = device.defaultStream();
    try {
      tour(device);
    } catch (DeviceException e) {
      assertCausedBy(fault, e);
      assertCausedBy(fault, device.failure().orElseThrow());
      List<Executable> later =
          List.of(
              device::synchronize,
              device::trim,
              stream::synchronize,
              stream::record,
              () -> device.allocate(INT32, 1),
              () -> device.newStream("late"),
              () -> stream.fill(HostArray.of(new int[1]), 1));
      later.forEach(call -> assertCausedBy(fault, assertThrows(DeviceException.class, call)));
      return;
    }
    // A background thread may have met the fault after the last step, and not yet reported it.
    boolean struck = watch.hasFaulted();
    device.close();
    assertTrue(!struck || device.failure().isPresent(), "the fault was swallowed");
  }

  private void expectRecovery(Device device, Watch watch, Fault fault) throws IOException {
    try {
      tour(device);
    } catch (DeviceOutOfMemoryException e) {
      // A lambda's launch needs memory too, for its workspace or to note a fault (MEM-2).
      boolean mayShowLater = hasLambdas || !Call.ALLOCATIONS.contains(fault.call());
      String trace = Throwables.getStackTraceAsString(e);
      assertTrue(
          mayShowLater || trace.contains("RuntimeDevice.allocate"),
          () -> "the shortage showed after allocate: " + trace);
      assertCausedBy(fault, e);
    }
    watch.inject(null);
    assertEquals(Optional.empty(), device.failure());
    tour(device);
  }

  private void tour(Device device) throws IOException {
    Tour tour = new Tour(device, peer, folder.resolve("trace.json"));
    if (hasLambdas) {
      tour.runLambdas();
    } else {
      tour.run();
    }
  }

  private static void assertCausedBy(Fault fault, RuntimeException e) {
    if (!Throwables.getCausalChain(e).contains(fault.thrown())) {
      fail("the exception does not lead to the fault: " + e, e);
    }
    assertTrue(String.valueOf(e.getMessage()).contains("injected"), e::getMessage);
  }
}
