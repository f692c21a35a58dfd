package dev.ferry.system;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.Ferry;
import dev.ferry.system.programs.Probe;
import dev.ferry.system.watch.Target;
import dev.ferry.tck.fork.Jvm;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Settings reach a fresh JVM as people type them, and work or name the cause (SELECT-1). */
class SettingsTest {
  private @TempDir Path folder;

  @Test
  void caseAndSpacesDoNotMatter() throws Exception {
    String output =
        Jvm.fresh()
            .in(folder)
            .variable("FERRY_BACKEND", "nonsense")
            .options(
                "-Dferry.backend= Cpu : 1 ",
                "-Dferry.cpu.devices= 2 ",
                "-Dferry.memoryLimit=4g",
                "-Dferry.pinnedLimit= 4 GiB",
                "-Dferry.pool=FALSE")
            .run(Probe.class, "default", "options")
            .success();
    assertEquals(List.of("cpu:1 works", "4294967296 4294967296 false"), output.lines().toList());
  }

  @ParameterizedTest
  @CsvSource({"OPENCL, ' opencl : 0 '", "CUDA, CUDA"})
  void theVariableStandsInForABlankProperty(Target target, String typed) throws Exception {
    Run.needs(target);
    assertEquals(
        target.backend() + ":0 works",
        Jvm.fresh()
            .in(folder)
            .variable("FERRY_BACKEND", typed)
            .options("-Dferry.backend=")
            .run(Probe.class, "default")
            .success());
  }

  @Test
  void emptySettingsAreUnset() throws Exception {
    String output =
        Jvm.fresh()
            .in(folder)
            .variable("FERRY_BACKEND", "")
            .variable("OMPI_COMM_WORLD_LOCAL_RANK", "")
            .options("-Dferry.memoryLimit=", "-Dferry.pool= ", "-Dferry.cpu.devices=")
            .run(Probe.class, "default", "options")
            .success();
    assertEquals(
        List.of(
            Ferry.select("auto").backend() + ":0 works",
            Long.MAX_VALUE + " " + Long.MAX_VALUE + " true"),
        output.lines().toList());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          -Dferry.backend=opncl        | 'opncl' was not found. Did you mean opencl?
          -Dferry.backend=cpu:7        | has no device 7
          -Dferry.backend=cpu:x        | selector 'cpu:x' is malformed
          -Dferry.memoryLimit=lots     | ferry.memoryLimit is 'lots', which is not a size
          -Dferry.cpu.devices=two      | ferry.cpu.devices is 'two'
          """,
      quoteCharacter = '"')
  void aBadValueIsNamedInOneLine(String option, String words) throws Exception {
    String output =
        Jvm.fresh()
            .in(folder)
            .variable("FERRY_BACKEND", "cpu")
            .options(option)
            .run(Probe.class, "default")
            .success();
    LoadingTest.assertMentions(output, "Exception: ", words);
    assertEquals(1, output.lines().count(), output);
  }

  @Test
  void selectWithNoArgumentNamesWhatOpenWouldOpen() throws Exception {
    Jvm jvm = Jvm.fresh().variable("FERRY_BACKEND", "cpu:1").options("-Dferry.cpu.devices=3");
    assertEquals(
        List.of("cpu:1", "cpu:1 works"), jvm.run(Probe.class, "select", "default").lines());
    jvm.options("-Dferry.backend=cpu:2");
    assertEquals(
        List.of("cpu:2", "cpu:2 works"), jvm.run(Probe.class, "select", "default").lines());
  }

  @Test
  void aMisspeltPropertyIsReportedOnce() throws Exception {
    String output =
        Jvm.fresh()
            .in(folder)
            .variable("FERRY_PINNED_LIMIT", "1G")
            .options("-Dferry.memorylimit=1G", "-Dferry.cpu.device=2", "-Dferry.tck.seed=1")
            .run(Probe.class, "open=cpu", "open=cpu")
            .success();
    LoadingTest.assertMentions(
        output,
        "ferry.memorylimit. Did you mean ferry.memoryLimit?",
        "ferry.cpu.device. Did you mean ferry.cpu.devices?",
        "FERRY_PINNED_LIMIT. Set the property, as in -Dferry.pinnedLimit=",
        "cpu:0 works");
    assertEquals(3, output.lines().filter(line -> line.contains("Nothing reads")).count(), output);
  }
}
