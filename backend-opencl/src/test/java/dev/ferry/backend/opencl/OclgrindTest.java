package dev.ferry.backend.opencl;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.backend.opencl.probe.Launch;
import dev.ferry.tck.fork.Transcript;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Oclgrind only reports a bad access, so a clean run means something only if the script listens.
 */
@EnabledOnOs(value = OS.LINUX, disabledReason = "the script selects drivers as Linux's loader does")
class OclgrindTest {
  @ParameterizedTest
  @CsvSource({"3, 0", "4000, 1"})
  void theScriptFailsJustWhenAnAccessIsOutOfBounds(String index, int status) throws Exception {
    Transcript script = Script.run("oclgrind", Map.of(), Launch.class, "y[" + index + "] = 1;");
    assertEquals(status, script.status(), script.output());
    assertEquals(status != 0, script.output().contains("Invalid write of size 4"), script.output());
  }

  /** Oclgrind builds such a program, and refuses only to make a kernel of it. */
  @Test
  void aCallOfAnUndefinedFunctionIsTheBodysFault() throws Exception {
    String output =
        Script.run("oclgrind", Map.of(), Launch.class, "int absent(int); y[i] = absent(1);")
            .output();
    assertTrue(
        output.contains("IllegalArgumentException: Kernel 'given' does not compile"), output);
  }
}
