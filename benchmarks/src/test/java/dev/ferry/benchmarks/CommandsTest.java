package dev.ferry.benchmarks;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.PrintWriter;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.w3c.dom.Document;
import org.xml.sax.InputSource;
import picocli.CommandLine;

class CommandsTest {
  private final StringWriter out = new StringWriter();

  @BeforeAll
  static void selectCpu() {
    System.setProperty("ferry.backend", "cpu");
  }

  @AfterAll
  static void unselect() {
    System.clearProperty("ferry.backend");
  }

  private int run(Callable<Integer> command, String... arguments) throws Exception {
    new CommandLine(command)
        .setOut(new PrintWriter(out, true))
        .setErr(new PrintWriter(new StringWriter()))
        .parseArgs(arguments);
    return command.call();
  }

  @Test
  void benchTimesARowAndSaysWhyItSkipsAnother() throws Exception {
    assertEquals(0, run(new BenchCommand(), "--quick", "--json", "Sub Buffers,launch"));
    JsonArray results =
        JsonParser.parseString(out.toString()).getAsJsonObject().getAsJsonArray("results");
    assertEquals(2, results.size());
    JsonObject skipped = results.get(0).getAsJsonObject();
    assertEquals("needs -Dferry.backend=opencl or cuda", skipped.get("reason").getAsString());
    JsonObject timed = results.get(1).getAsJsonObject().getAsJsonObject("comparison");
    assertTrue(timed.get("ratio").getAsDouble() > 0, timed::toString);
  }

  @Test
  void anExactNameSelectsOneRow() throws Exception {
    assertEquals(0, run(new BenchCommand(), "--check", "--json", "--exact", "heap"));
    JsonObject report = JsonParser.parseString(out.toString()).getAsJsonObject();
    assertEquals(Set.of("heap"), report.getAsJsonObject("seconds").keySet());
  }

  @ParameterizedTest
  @CsvSource({
    "bench, nonsense, No row's name contains 'nonsense'. The rows are: upload-pinned",
    "bench, --aparapi=absent, There is no aparapi jar in absent.",
    "bandwidth, --max-mib=0, --max-mib is 0",
    "bandwidth, --millis=-1, --millis cannot be negative",
    "bandwidth, --out=absent/plot.svg, --out is absent",
  })
  void badInputIsNamedBeforeAnyWork(String name, String argument, String message) {
    Callable<Integer> command = name.equals("bench") ? new BenchCommand() : new BandwidthCommand();
    String thrown =
        assertThrows(IllegalArgumentException.class, () -> run(command, argument)).getMessage();
    assertTrue(thrown.startsWith(message), thrown);
    assertEquals("", out.toString());
  }

  @Test
  void bandwidthWritesATableAndAPlot(@TempDir Path folder) throws Exception {
    Path plot = folder.resolve("plot.svg");
    assertEquals(0, run(new BandwidthCommand(), "--max-mib=1M", "--millis=0", "--out=" + plot));
    assertEquals(
        6, out.toString().lines().filter(l -> l.matches(" *\\d+ [KM]iB( +[\\d.]+){5}")).count());
    assertEquals(5, parse(Files.readString(plot)).getElementsByTagName("polyline").getLength());
  }

  @ParameterizedTest
  @CsvSource({
    "16, 16384",
    "16M, 16384",
    "' 16 mib', 16384",
    "0.5G, 524288",
    "'1,024', 1048576",
    "512kB, 512"
  })
  void sizesWorkAsPeopleTypeThem(String text, long kibibytes) {
    assertEquals(kibibytes << 10, new Amount.Mebibytes().convert(text));
  }

  @ParameterizedTest
  @CsvSource({"250", "250 MS", "0.25s", ".25 seconds"})
  void timesWorkAsPeopleTypeThem(String text) {
    assertEquals(250, new Amount.Millis().convert(text));
  }

  @Test
  void aDeviceNameStaysText() throws Exception {
    String name = "<script>&'\"</text>";
    String svg = Plot.svg(name, "", List.of(Bandwidth.measure("cpu", 1024, Duration.ZERO)));
    assertEquals(name, parse(svg).getElementsByTagName("text").item(0).getTextContent());
  }

  private static Document parse(String svg) throws Exception {
    return DocumentBuilderFactory.newInstance()
        .newDocumentBuilder()
        .parse(new InputSource(new StringReader(svg)));
  }
}
