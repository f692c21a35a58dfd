package dev.ferry.cli.certify;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.DeviceInfo;
import dev.ferry.cli.certify.Step.Status;
import dev.ferry.cli.devices.Inventory;
import dev.ferry.cli.shell.DeviceFacts;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class CertificateTest {
  private static final Step LISTED = new Step("devices", "", Status.PASSED, 0, "");

  @Test
  void passesOnlyIfADevicePassedEveryStepWithOneDigest() {
    for (Status status : Status.values()) {
      List<Step> steps = List.of(LISTED, new Step("tck", "cpu:0", status, 0, ""));
      assertEquals(status == Status.PASSED, Certificate.of(List.of(), steps, true).passed());
      assertFalse(Certificate.of(List.of(), steps, false).passed());
    }
    assertFalse(Certificate.of(List.of(), List.of(LISTED), null).passed());
  }

  @Test
  void showsAStandInAsSuch() {
    DeviceInfo info = DeviceInfo.builder("cuda", 0, "Stand-In GPU").totalBytes(1024).build();
    Inventory.Backend cuda =
        new Inventory.Backend("cuda", true, null, List.of(DeviceFacts.of(info)));
    String text = Certificate.of(List.of(cuda), List.of(LISTED), null).text();
    assertTrue(
        text.contains(DeviceFacts.STAND_IN) && text.contains("nothing of a real device"), text);
  }

  @Test
  void stepsThatAllHangStillEachGetTimeWithinTheBudget() {
    Duration remaining = Duration.ofSeconds(460);
    for (int left = 16; left > 0; left--) {
      Duration limit = Check.limitOfFirst(Collections.nCopies(left, Check.TCK), remaining);
      remaining = remaining.minus(limit);
      assertTrue(limit.toSeconds() >= 5 && !remaining.isNegative(), left + " left: " + limit);
    }
  }
}
