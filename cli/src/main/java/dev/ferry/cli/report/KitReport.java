package dev.ferry.cli.report;

import dev.ferry.Ferry;
import dev.ferry.cli.shell.ReportFolder;
import dev.ferry.cli.shell.Text;
import dev.ferry.tck.report.Rule;
import dev.ferry.tck.report.Size;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A run of the kit on several backends. The components are the JSON's fields.
 *
 * @param seed text, because many readers of JSON round a 64-bit number
 * @param digestsAgree absent unless at least two backends gave a digest
 */
public record KitReport(
    int formatVersion,
    String kitVersion,
    String seed,
    Size size,
    String time,
    String platform,
    @Nullable Boolean digestsAgree,
    List<Rule> rules,
    List<BackendRun> backends) {

  /** The rules with one subject, under the heading that each format gives them. */
  record Section(String heading, List<Rule> rules) {}

  /** Returns the report of {@code backends} on {@code rules}, as of now. */
  public static KitReport of(long seed, Size size, List<Rule> rules, List<BackendRun> backends) {
    List<String> digests =
        backends.stream().map(BackendRun::digest).filter(Objects::nonNull).toList();
    return new KitReport(
        1,
        Ferry.version(),
        Long.toString(seed),
        size,
        Instant.now().truncatedTo(ChronoUnit.SECONDS).toString(),
        Text.platform(),
        digests.size() < 2 ? null : digests.stream().distinct().count() == 1,
        rules,
        List.copyOf(backends));
  }

  /** Returns whether every backend passed what was asked, with one digest. */
  public boolean isSuccess() {
    return !Boolean.FALSE.equals(digestsAgree)
        && backends.stream().allMatch(run -> run.verdict().isSuccess());
  }

  /** Writes tck.json, tck.xml and tck.html. */
  public void writeTo(ReportFolder folder) throws IOException {
    folder.write("tck.json", Text.json(this) + "\n");
    folder.write("tck.xml", JUnitXml.of(this));
    folder.write("tck.html", HtmlPage.of(this));
  }

  /** Returns the table, the failures and the verdicts, for a terminal. */
  public String text() {
    return TerminalTable.of(this);
  }

  /** Returns what the digests show, in words. */
  public String digestConclusion() {
    return digestsAgree == null
        ? "fewer than two to compare"
        : digestsAgree ? "identical" : "THEY DIFFER";
  }

  String settings() {
    return Text.format(
        "kit %s, seed %s, %s size", kitVersion, seed, size.name().toLowerCase(Locale.ROOT));
  }

  List<Section> sections() {
    return List.of(
            section("Rules that test the driver", Rule.Subject.DRIVER),
            section("Rules that the runtime settles for every backend", Rule.Subject.RUNTIME))
        .stream()
        .filter(section -> !section.rules().isEmpty())
        .toList();
  }

  private Section section(String heading, Rule.Subject subject) {
    return new Section(heading, rules.stream().filter(rule -> rule.subject() == subject).toList());
  }
}
