package dev.ferry.cli.report;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.Gson;
import dev.ferry.DeviceInfo;
import dev.ferry.cli.shell.DeviceFacts;
import dev.ferry.cli.shell.ReportFolder;
import dev.ferry.tck.report.Outcome;
import dev.ferry.tck.report.Rule;
import dev.ferry.tck.report.Size;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.xml.xpath.XPathExpressionException;
import javax.xml.xpath.XPathFactory;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.xml.sax.InputSource;

class FormatsTest {
  private static final String MARKUP = "<script>\"a\" & 'b'</script> ]]> {{time}} é😀";
  private static final String NAME = MARKUP + "\0\u001b";
  private static final String SHOWN = MARKUP + "\uFFFD\uFFFD";
  private static final List<Rule> RULES =
      List.of(
          new Rule("A-1", "`a<b>` holds", "", Rule.Subject.DRIVER),
          new Rule("A-2", "two", "", Rule.Subject.DRIVER),
          new Rule("B-1", "three", "", Rule.Subject.RUNTIME),
          new Rule("B-2", "four", "", Rule.Subject.RUNTIME));
  private static final DeviceFacts DEVICE =
      DeviceFacts.of(DeviceInfo.builder("x", 0, NAME).driver("stand-in").totalBytes(1024).build());

  private final KitReport report =
      KitReport.of(
          Long.MAX_VALUE,
          Size.DEFAULT,
          RULES,
          List.of(
              new BackendRun(
                  "x",
                  Verdict.FAILED,
                  null,
                  DEVICE,
                  "aa",
                  List.of(
                      new TestResult("A-1", "good", Outcome.PASSED, "", 0.5),
                      new TestResult("A-1", "bad", Outcome.FAILED, NAME + "\nsecond line", 1),
                      new TestResult("A-2", "kernel", Outcome.NOT_APPLICABLE, "KERNELS: none", 0),
                      new TestResult("B-1", "small", Outcome.PASSED, "", 0),
                      new TestResult("B-2", "large", Outcome.NOT_RUN, "too large", 0))),
              BackendRun.pending("y", RULES)));

  @TempDir Path folder;

  @BeforeEach
  void write() throws IOException {
    report.writeTo(new ReportFolder(folder));
  }

  @Test
  void theTableKeepsOutcomesAndSubjectsApart() {
    String table =
        """
        Rules that test the driver
                      x               y
          A-1         FAILED 1 of 2   not run
          A-2         n/a KERNELS     not run

        Rules that the runtime settles for every backend
                      x               y
          B-1         1 passed        not run
          B-2         not run         not run
        """;
    String text = report.text();
    assertTrue(text.contains(table) && text.contains("(" + SHOWN + ") [STAND-IN"), text);
    assertTrue(text.contains("  n/a     KERNELS: none\n  not run too large\n"), text);
  }

  @Test
  void aCellDoesNotHideWhatWasLeftOut() {
    List<TestResult> results = report.backends().getFirst().results();
    assertEquals("1 passed, n/a KERNELS, 1 not run", Cell.of(results.subList(2, 5)).label());
  }

  @Test
  void jsonLosesNothing() throws IOException {
    KitReport read =
        new Gson().fromJson(Files.readString(folder.resolve("tck.json")), KitReport.class);
    assertEquals(report, read);
    assertEquals(1, read.formatVersion());
    assertEquals("9223372036854775807", read.seed());
  }

  @Test
  void xmlIsWellFormedAndRedForAnUnfinishedBackend() throws XPathExpressionException {
    assertEquals(SHOWN, xpath("//property[@name='device']/@value"));
    assertEquals("true", xpath("//property[@name='standIn']/@value"));
    assertEquals(SHOWN + "\nsecond line", xpath("//testcase[@classname='x.driver.A-1']/failure"));
    assertEquals("not applicable: KERNELS: none", xpath("//*[@name='kernel']/skipped/@message"));
    assertEquals("not run: too large", xpath("//*[@name='large']/skipped/@message"));
    String counts = "concat(%1$s/@tests, %1$s/@failures, %1$s/@errors, %1$s/@skipped)";
    assertEquals("5102", xpath(counts.formatted("//testsuite[@name='x']")));
    assertEquals("5014", xpath(counts.formatted("//testsuite[@name='y']")));
  }

  @Test
  void thePageLoadsNothingAndShowsNamesAsText() throws IOException {
    Document page = Jsoup.parse(folder.resolve("tck.html"));
    assertEquals(List.of(), page.select("script, link, [src], [href]").eachText());
    assertEquals("x:0 " + SHOWN, page.select("dd").getFirst().text());
    assertEquals(SHOWN + "\nsecond line", page.select("pre").text());
    assertEquals("a<b>", page.select("td.text code").text());
    assertEquals(List.of(DeviceFacts.STAND_IN), page.select(".stand-in").eachText());
    assertEquals(List.of("aa", "none"), page.select(".digest").eachText());
  }

  @Test
  void digestsThatDifferFailTheRun() throws Exception {
    assertTrue(withDigests("aa", "aa").isSuccess());
    KitReport differing = withDigests("aa", "bb");
    assertFalse(differing.isSuccess());
    assertTrue(differing.text().contains("THEY DIFFER\n  x   aa\n  y   bb\n"), differing::text);
    differing.writeTo(new ReportFolder(folder));
    assertEquals("1", xpath("/testsuites/@failures"));
  }

  private static KitReport withDigests(String first, String second) {
    return KitReport.of(
        1,
        Size.DEFAULT,
        RULES,
        List.of(
            new BackendRun("x", Verdict.CONFORMANT, null, DEVICE, first, List.of()),
            new BackendRun("y", Verdict.CONFORMANT, null, DEVICE, second, List.of())));
  }

  private String xpath(String expression) throws XPathExpressionException {
    InputSource xml = new InputSource(folder.resolve("tck.xml").toUri().toString());
    return XPathFactory.newDefaultInstance().newXPath().evaluate(expression, xml);
  }
}
