package dev.ferry.interchange;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.ferry.tck.fork.Transcript;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@code src/test/python}, where NumPy, safetensors and PyTorch meet Ferry in one process. */
class PeersTest {
  @TestFactory
  Stream<DynamicTest> inPython(@TempDir Path folder) throws Exception {
    Path module = Path.of("").toAbsolutePath();
    ProcessBuilder python =
        new ProcessBuilder(
                Fixtures.peer("bin/python").toString(),
                "-B",
                module.resolve("src/test/python/main.py").toString(),
                module.resolve("../../docs/interchange.md").toString())
            .directory(folder.toFile());
    python
        .environment()
        .putAll(
            Map.of(
                "JAVA_HOME", System.getProperty("java.home"),
                "CLASSPATH", System.getProperty("java.class.path"),
                "PYTHONPATH", module.resolve("src/main/python").toString(),
                "FERRY_BACKEND", "cpu"));
    Transcript transcript = Transcript.of(python);
    assertEquals("", transcript.success() + transcript.errors());
    JsonObject failures =
        JsonParser.parseString(Files.readString(folder.resolve("results.json"))).getAsJsonObject();
    assertFalse(failures.isEmpty(), "No test ran");
    return failures.keySet().stream()
        .map(name -> dynamicTest(name, () -> assertEquals("", failures.get(name).getAsString())));
  }
}
