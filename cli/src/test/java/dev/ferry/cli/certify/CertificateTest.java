package dev.ferry.cli.certify;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.Capability;
import dev.ferry.DeviceInfo;
import dev.ferry.cli.certify.Step.Status;
import dev.ferry.cli.devices.Inventory;
import dev.ferry.cli.shell.DeviceFacts;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CertificateTest {
  private static final Step LISTED = new Step("devices", "", Status.PASSED, 0, "");

  @Test
  void passesOnlyIfADevicePassedEveryStepWithOneDigest() {
    for (Status status : Status.values()) {
      List<Step> steps = List.of(LISTED, new Step("tck", "cpu:0", status, 0, ""));
      assertEquals(
          status == Status.PASSED, Certificate.of(List.of(), steps, List.of(), true).passed());
      assertFalse(Certificate.of(List.of(), steps, List.of(), false).passed());
    }
    assertFalse(Certificate.of(List.of(), List.of(LISTED), List.of(), null).passed());
  }

  @Test
  void showsAStandInAsSuch() {
    DeviceInfo info = DeviceInfo.builder("cuda", 0, "Stand-In GPU").totalBytes(1024).build();
    Inventory.Backend cuda =
        new Inventory.Backend("cuda", true, null, List.of(DeviceFacts.of(info)));
    String text = Certificate.of(List.of(cuda), List.of(LISTED), List.of(), null).text();
    assertTrue(
        text.contains(DeviceFacts.STAND_IN) && text.contains("nothing of a real device"), text);
  }

  @Test
  void saysWhatPassedOrWhatDidNot() {
    Step passed = new Step("tck", "cpu:0", Status.PASSED, 0, "");
    Step left = Step.notRun(new Task(Check.BENCH, "cpu:0"), "");
    assertTrue(
        Certificate.of(List.of(), List.of(LISTED, passed), List.of(), null)
            .text()
            .endsWith("\nPASSED on cpu:0.\n"));
    assertTrue(
        Certificate.of(List.of(), List.of(LISTED, passed, left), List.of(), null)
            .text()
            .endsWith("\nNOT PASSED. Steps: 2 passed, 1 not run.\n"));
  }

  @Test
  void aPassWithNoCompilerSaysThatNoKernelRanAndWhatElseWasLeftOut() {
    List<DeviceFacts> gpus =
        Stream.of(0, 1)
            .map(index -> DeviceInfo.builder("cuda", index, "G").totalBytes(1024))
            .map(info -> DeviceFacts.of(info.lack(Capability.KERNELS, "no NVRTC").build()))
            .toList();
    List<Inventory.Backend> backends =
        List.of(
            new Inventory.Backend("cuda", true, null, gpus),
            new Inventory.Backend("opencl", false, "no ICD", List.of()));
    List<Step> steps = List.of(LISTED, new Step("tck", "cuda:0", Status.PASSED, 0, ""));
    String text =
        Certificate.of(backends, steps, Omission.of(backends, List.of("cuda:0")), null).text();
    for (String line :
        List.of(
            "  cuda:0: no kernel ran: no NVRTC\n",
            "  cuda:1: not tested: not named by --backend\n",
            "  opencl: not tested: no ICD\n",
            "PASSED on cuda:0, but NO KERNEL RAN on cuda:0.")) {
      assertTrue(text.contains(line), text);
    }
  }

  @Test
  void figuresSurviveADriverThatPrintsAndACrashAtExit() {
    Step.Ending crash = new Step.Ending(Status.CRASHED, "signal 6");
    Subcommand run =
        new Subcommand(crash, List.of("[driver] {", "{", "  \"a\": 1", "}", "# fatal"));
    assertEquals("{\"a\":1}", run.json().orElseThrow().toString());
    assertEquals(crash, run.with(Optional.of("figures")));
  }

  @Test
  void anExitCodeOfZeroWithNoReportFails() {
    Subcommand run = new Subcommand(new Step.Ending(Status.PASSED, ""), List.of("{"));
    assertEquals(Status.FAILED, run.with(run.json().map(Object::toString)).status());
  }
}
