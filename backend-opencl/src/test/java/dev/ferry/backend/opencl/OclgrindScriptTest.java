package dev.ferry.backend.opencl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.ferry.backend.opencl.probe.StrayWrite;
import java.nio.file.Path;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Oclgrind only reports a bad access, so a clean run means something only if the script listens.
 */
@EnabledOnOs(value = OS.LINUX, disabledReason = "the script selects drivers as Linux's loader does")
class OclgrindScriptTest {
  @ParameterizedTest
  @CsvSource({"3, 0", "4000, 1"})
  void failsJustWhenAnAccessIsOutOfBounds(String index, int status) throws Exception {
    Process script =
        new ProcessBuilder(
                "../scripts/with-opencl",
                "oclgrind",
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                StrayWrite.class.getName(),
                index)
            .redirectErrorStream(true)
            .start();
    String output = new String(script.getInputStream().readAllBytes(), UTF_8);
    assumeFalse(output.contains("apt-get install oclgrind"), output);
    assertEquals(status, script.waitFor(), output);
    assertEquals(status != 0, output.contains("Invalid write of size 4"), output);
  }
}
