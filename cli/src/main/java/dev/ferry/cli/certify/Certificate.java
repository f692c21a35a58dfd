package dev.ferry.cli.certify;

import dev.ferry.Ferry;
import dev.ferry.cli.devices.Inventory;
import dev.ferry.cli.shell.DeviceFacts;
import dev.ferry.cli.shell.ReportFolder;
import dev.ferry.cli.shell.Text;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What {@code ferry certify} has found so far. The components are the JSON's fields. */
record Certificate(
    int formatVersion,
    String ferryVersion,
    String platform,
    boolean passed,
    @Nullable Boolean digestsAgree,
    List<Inventory.Backend> backends,
    List<Step> steps) {

  static Certificate of(
      List<Inventory.Backend> backends, List<Step> steps, @Nullable Boolean digestsAgree) {
    boolean passed =
        steps.size() > 1
            && steps.stream().allMatch(step -> step.status() == Step.Status.PASSED)
            && !Boolean.FALSE.equals(digestsAgree);
    return new Certificate(
        1, Ferry.version(), Text.platform(), passed, digestsAgree, backends, List.copyOf(steps));
  }

  void writeTo(ReportFolder folder) throws IOException {
    folder.write("summary.txt", text());
    folder.write("summary.json", Text.json(this) + "\n");
  }

  static String row(Step step) {
    return Text.format(
            "%-9s %-10s %-10s %4d s  %s",
            step.check(), step.device(), step.status(), step.seconds(), Text.oneLine(step.detail()))
        .stripTrailing();
  }

  String text() {
    StringBuilder text = new StringBuilder("Ferry " + ferryVersion + " on " + platform + "\n\n");
    for (Inventory.Backend backend : backends) {
      if (!backend.available()) {
        text.append(Text.oneLine(backend.name() + ": unavailable: " + backend.unavailableReason()))
            .append('\n');
      }
      for (DeviceFacts device : backend.devices()) {
        text.append(device.title()).append(", ").append(Text.oneLine(device.driver())).append('\n');
      }
    }
    text.append('\n');
    steps.forEach(step -> text.append(row(step)).append('\n'));
    if (digestsAgree != null) {
      text.append("\nThe TCK's digests ").append(digestsAgree ? "are identical.\n" : "DIFFER.\n");
    }
    text.append(passed ? "\nPASSED" : "\nNOT PASSED");
    if (backends.stream().flatMap(b -> b.devices().stream()).anyMatch(DeviceFacts::standIn)) {
      text.append(". A stand-in driver's results say nothing of a real device.");
    }
    return text.append('\n').toString();
  }
}
