package dev.ferry.cli.certify;

import dev.ferry.Ferry;
import dev.ferry.cli.certify.Step.Status;
import dev.ferry.cli.devices.Inventory;
import dev.ferry.cli.shell.DeviceFacts;
import dev.ferry.cli.shell.ReportFolder;
import dev.ferry.cli.shell.Text;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What {@code ferry certify} has found so far. The components are the JSON's fields.
 *
 * @param revision the commit that the command was built from, if that is known
 */
record Certificate(
    int formatVersion,
    String ferryVersion,
    @Nullable String revision,
    String time,
    String platform,
    Machine machine,
    boolean passed,
    @Nullable Boolean digestsAgree,
    List<Inventory.Backend> backends,
    List<Step> steps,
    List<Omission> leftOut) {

  static Certificate of(
      List<Inventory.Backend> backends,
      List<Step> steps,
      List<Omission> leftOut,
      @Nullable Boolean digestsAgree) {
    boolean passed =
        steps.size() > 1
            && steps.stream().allMatch(step -> step.status() == Status.PASSED)
            && !Boolean.FALSE.equals(digestsAgree);
    return new Certificate(
        1,
        Ferry.version(),
        System.getProperty("dev.ferry.cli.revision"),
        Instant.now().truncatedTo(ChronoUnit.SECONDS).toString(),
        Text.platform(),
        Machine.describe(),
        passed,
        digestsAgree,
        backends,
        List.copyOf(steps),
        List.copyOf(leftOut));
  }

  void writeTo(ReportFolder folder) throws IOException {
    folder.write("summary.txt", text());
    folder.write("summary.json", Text.json(this) + "\n");
  }

  String text() {
    StringBuilder text = new StringBuilder("Ferry " + ferryVersion);
    text.append(revision == null ? "" : " (" + revision + ")").append(", " + time + "\n");
    text.append(platform).append('\n');
    machine.lines().forEach(line -> text.append(line).append('\n'));
    text.append('\n');
    backends.forEach(backend -> text.append(backend.text()));
    text.append('\n');
    steps.forEach(step -> text.append(step.row()).append('\n'));
    if (digestsAgree != null) {
      text.append("\nThe TCK's digests ").append(digestsAgree ? "are identical.\n" : "DIFFER.\n");
    }
    if (!leftOut.isEmpty()) {
      text.append("\nLeft out:\n");
      leftOut.forEach(omission -> text.append("  " + omission.row() + "\n"));
    }
    text.append('\n')
        .append(
            passed ? "PASSED on " + devices() + reservation() : "NOT PASSED. Steps: " + tally());
    text.append('.');
    if (backends.stream().flatMap(b -> b.devices().stream()).anyMatch(DeviceFacts::standIn)) {
      text.append(" A stand-in driver's results say nothing of a real device.");
    }
    return text.append('\n').toString();
  }

  private String reservation() {
    String withoutKernels =
        leftOut.stream()
            .filter(omission -> omission.what().equals(Omission.NO_KERNEL))
            .map(Omission::subject)
            .collect(Collectors.joining(", "));
    if (!withoutKernels.isEmpty()) {
      return ", but NO KERNEL RAN on " + withoutKernels + ". See above for all that was left out";
    }
    return leftOut.isEmpty() ? "" : ", apart from what was left out above";
  }

  /** The first step is the listing, which has no device. */
  private String devices() {
    return steps.stream().skip(1).map(Step::device).distinct().collect(Collectors.joining(", "));
  }

  private String tally() {
    Map<Status, Integer> counts = new TreeMap<>();
    steps.forEach(step -> counts.merge(step.status(), 1, Integer::sum));
    return counts.entrySet().stream()
        .map(count -> count.getValue() + " " + count.getKey().words())
        .collect(Collectors.joining(", "));
  }
}
