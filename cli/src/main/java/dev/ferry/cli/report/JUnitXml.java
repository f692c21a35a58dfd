package dev.ferry.cli.report;

import dev.ferry.cli.shell.DeviceFacts;
import dev.ferry.cli.shell.Text;
import dev.ferry.tck.report.Outcome;
import dev.ferry.tck.report.Rule;
import java.io.StringWriter;
import java.util.List;
import java.util.Locale;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.transform.OutputKeys;
import javax.xml.transform.Transformer;
import javax.xml.transform.TransformerException;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.dom.DOMSource;
import javax.xml.transform.stream.StreamResult;
import org.w3c.dom.Document;
import org.w3c.dom.Element;
import org.w3c.dom.Node;

/** The report as JUnit XML: a suite for each backend, red whenever the exit code is. */
final class JUnitXml {
  private final KitReport report;
  private final Document document;

  private JUnitXml(KitReport report, Document document) {
    this.report = report;
    this.document = document;
  }

  static String of(KitReport report) {
    try {
      Document document =
          DocumentBuilderFactory.newDefaultInstance().newDocumentBuilder().newDocument();
      document.setXmlStandalone(true);
      new JUnitXml(report, document).fill();
      Transformer transformer = TransformerFactory.newDefaultInstance().newTransformer();
      transformer.setOutputProperty(OutputKeys.INDENT, "yes");
      StringWriter xml = new StringWriter();
      transformer.transform(new DOMSource(document), new StreamResult(xml));
      return xml.toString();
    } catch (ParserConfigurationException | TransformerException e) {
      throw new IllegalStateException(e);
    }
  }

  private void fill() {
    Element root = add(document, "testsuites", "name", "Ferry TCK");
    report.backends().forEach(run -> suite(root, run));
    if (report.digestsAgree() != null) {
      Element suite = add(root, "testsuite", "name", "digests");
      Element test = add(suite, "testcase", "classname", "digests", "name", "identical");
      if (!report.digestsAgree()) {
        List<String> digests =
            report.backends().stream().map(run -> run.selector() + " " + run.digest()).toList();
        add(test, "failure", "message", "The digests differ: " + digests);
      }
      count(suite);
    }
    count(root);
  }

  private void suite(Element root, BackendRun run) {
    Element suite = add(root, "testsuite", "name", run.selector(), "timestamp", report.time());
    double seconds = run.results().stream().mapToDouble(TestResult::seconds).sum();
    suite.setAttribute("time", Text.format("%.3f", seconds));
    properties(add(suite, "properties"), run);
    for (Rule rule : report.rules()) {
      String subject = rule.subject().name().toLowerCase(Locale.ROOT);
      String group = String.join(".", run.selector(), subject, rule.id());
      run.cell(rule).results().forEach(result -> test(suite, group, result));
    }
    // Skipped tests alone would show an absent or unfinished backend as green.
    if (!run.verdict().isSuccess() && run.with(Outcome.FAILED).isEmpty()) {
      Element test = add(suite, "testcase", "classname", run.selector(), "name", "conformance");
      add(test, "error", "message", run.conclusion());
    }
    count(suite);
  }

  private void properties(Element list, BackendRun run) {
    property(list, "verdict", run.verdict());
    property(list, "kitVersion", report.kitVersion());
    property(list, "seed", report.seed());
    property(list, "size", report.size());
    DeviceFacts device = run.device();
    if (device != null) {
      property(list, "device", device.name());
      property(list, "driver", device.driver());
      property(list, "standIn", device.standIn());
    }
    if (run.digest() != null) {
      property(list, "digest", run.digest());
    }
  }

  private void property(Element list, String name, Object value) {
    add(list, "property", "name", name, "value", value.toString());
  }

  private void test(Element suite, String group, TestResult result) {
    Element test = add(suite, "testcase", "classname", group, "name", result.test());
    String message = result.message();
    test.setAttribute("time", Text.format("%.3f", result.seconds()));
    switch (result.outcome()) {
      case PASSED -> {}
      case FAILED ->
          add(test, "failure", "message", message.lines().findFirst().orElse(""))
              .setTextContent(Text.printable(message));
      case NOT_APPLICABLE -> add(test, "skipped", "message", "not applicable: " + message);
      case NOT_RUN -> add(test, "skipped", "message", "not run: " + message);
    }
  }

  private static void count(Element element) {
    element.setAttribute("tests", descendants(element, "testcase"));
    element.setAttribute("failures", descendants(element, "failure"));
    element.setAttribute("errors", descendants(element, "error"));
    element.setAttribute("skipped", descendants(element, "skipped"));
  }

  private static String descendants(Element element, String tag) {
    return Integer.toString(element.getElementsByTagName(tag).getLength());
  }

  /** Adds an element whose attributes are given as name, value, name, value. */
  private Element add(Node parent, String tag, String... attributes) {
    Element element = document.createElement(tag);
    for (int i = 0; i < attributes.length; i += 2) {
      element.setAttribute(attributes[i], Text.printable(attributes[i + 1]));
    }
    parent.appendChild(element);
    return element;
  }
}
