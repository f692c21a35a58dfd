package dev.ferry.backend.cuda;

import static dev.ferry.DataType.FLOAT64;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.BackendUnavailableException;
import dev.ferry.Capability;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceException;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.Event;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.Kernel;
import dev.ferry.Stream;
import dev.ferry.backend.cuda.probe.Probe;
import dev.ferry.tck.fork.Jvm;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import jcuda.driver.CUresult;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each driver call of a program fails in turn: no wrong data, no hang, and nothing left behind. */
@ExtendWith(Installed.class)
class FaultTest {
  private static final Kernel NEGATE =
      Kernel.builder("negate").inOut("x", FLOAT64).c("x[i] = -x[i];").build();

  @BeforeEach
  void needStandIn() {
    Installed.needStandIn();
  }

  @Test
  void aStickyErrorAtAnyCallFailsTheDevice() {
    Set<String> outcomes = sweep("FAIL_AT", "CUDA_ERROR_ILLEGAL_ADDRESS");
    assertEquals(Set.of("done", "BackendUnavailableException", "DeviceException"), outcomes);
  }

  @Test
  void anErrorThatLeavesWorkRunningFailsTheDeviceAndNothingInUseIsFreed() {
    Set<String> outcomes = sweep("GLITCH_AT", "CUDA_ERROR_UNKNOWN");
    assertEquals(Set.of("done", "BackendUnavailableException", "DeviceException"), outcomes);
  }

  @Test
  void aShortageAtAnyCallIsReportedOrAbsorbed() {
    Set<String> outcomes = sweep("OUT_OF_MEMORY_AT", "");
    assertTrue(outcomes.containsAll(Set.of("done", "BackendUnavailableException")), "" + outcomes);
  }

  private static Set<String> sweep(String knob, String cause) {
    long objects = Installed.get("OBJECTS");
    Set<String> outcomes = new TreeSet<>();
    for (int call = 1; ; call++) {
      Installed.set(knob, call);
      try (Device device = Ferry.open("cuda:0")) {
        exercise(device);
        launch(device);
        outcomes.add("done");
      } catch (BackendUnavailableException | DeviceException | DeviceOutOfMemoryException e) {
        assertTrue(e.getMessage().contains(cause), e.getMessage());
        outcomes.add(e.getClass().getSimpleName());
      }
      assertEquals(objects, Installed.get("OBJECTS"), "objects after a fault at call " + call);
      if (Installed.get(knob) > 0) {
        return outcomes;
      }
      Installed.heal();
    }
  }

  @Test
  void aFullDeviceRefusesAtAllocateAndGoesOn() {
    try (Device device = Ferry.open("cuda:0")) {
      long third = device.info().totalBytes() / 3 / Double.BYTES + 1;
      List<DeviceArray<Double>> held = new ArrayList<>();
      held.add(device.allocate(FLOAT64, third));
      held.add(device.allocate(FLOAT64, third));
      assertThrows(DeviceOutOfMemoryException.class, () -> device.allocate(FLOAT64, third));
      held.forEach(DeviceArray::close);
      exercise(device);
    }
  }

  @Test
  void afterAStickyErrorEverythingNamesItAndOpeningSaysWhatToDo() {
    try (Device device = Ferry.open("cuda:0");
        DeviceArray<Double> array = device.allocate(FLOAT64, 8)) {
      device.defaultStream().fill(array, 1.0);
      Installed.set("FAIL_AT", 1);
      assertThrows(DeviceException.class, device::synchronize);
      assertTrue(device.failure().orElseThrow().getMessage().contains("(700"));
      assertThrows(DeviceException.class, () -> device.computeStream().fill(array, 2.0));
    }
    String reason =
        assertThrows(BackendUnavailableException.class, () -> Ferry.open("cuda:0")).getMessage();
    assertTrue(reason.contains("only in a new process"), reason);
  }

  @ParameterizedTest
  @CsvSource({"2, admits no process", "3, admits one process at a time"})
  void namesAComputeModeThatKeepsThisProcessOut(int mode, String reason) throws Exception {
    Jvm jvm = Installed.jvm().variable("FERRY_STAND_IN_COMPUTE_MODE", "" + mode);
    String line = jvm.run(Probe.class).lines().getFirst();
    assertTrue(line.contains(reason), line);
  }

  @Test
  void findsAnotherWayWhenTheDriverRefusesAPitch() {
    Installed.set("PITCHED_STATUS", CUresult.CUDA_ERROR_INVALID_VALUE);
    try (Device device = Ferry.open("cuda:0")) {
      exercise(device);
    }
    Installed.set("PITCHED_STATUS", CUresult.CUDA_ERROR_UNKNOWN);
    try (Device device = Ferry.open("cuda:0")) {
      String message = assertThrows(DeviceException.class, () -> exercise(device)).getMessage();
      assertTrue(message.contains("cuMemcpy2DAsync"), message);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {221, 223, 303})
  void worksWithoutTheBuiltInKernelsWhenTheDriverCannotCompilePtx(int status) {
    Installed.set("JIT_STATUS", status);
    long launches = Installed.get("LAUNCHES");
    try (Device device = Ferry.open("cuda:0")) {
      exercise(device);
    }
    assertEquals(launches, Installed.get("LAUNCHES"));
  }

  /** Maps, and where there is a compiler, compiles and launches. */
  private static void launch(Device device) {
    double[] values = {1, 2};
    HostArray<Double> host = HostArray.of(values);
    Stream stream = device.defaultStream();
    boolean compiles = device.info().supports(Capability.KERNELS);
    try (DeviceArray<Double> twin = device.map(host)) {
      stream.toDevice(host);
      stream.interop(List.of(twin), List.of(), scope -> scope.memory(twin, Long.class));
      if (compiles) {
        stream.launch(NEGATE, 2, twin);
      }
      stream.fromDevice(host);
    }
    assertEquals(compiles ? -2 : 2, values[1]);
  }

  /** Uses staging, pinned memory, both kinds of fill and of strided copy, waits and timing. */
  private static void exercise(Device device) {
    double[] result = new double[6];
    try (Stream stream = device.newStream("extra");
        DeviceArray<Double> rows = device.copyOf(HostArray.of(new double[] {1, 2, 3, 4, 5, 6}));
        DeviceArray<Double> columns = device.allocate(FLOAT64, 3, 3);
        HostPinnedArray<Double> pinned = device.allocatePinned(FLOAT64, 3, 2)) {
      Event start = stream.record();
      stream.copy(rows.reshape(2, 3).transpose(), columns.slice(1, 0, 2));
      device.computeStream().fill(columns.select(0, 1), 0.1);
      device.downloadStream().copy(columns.slice(1, 0, 2), pinned);
      Event end = device.downloadStream().record();
      end.await();
      end.elapsedSince(start);
      stream.copy(pinned.reshape(6), HostArray.of(result));
    }
    assertArrayEquals(new double[] {1, 4, 0.1, 0.1, 3, 6}, result);
  }
}
