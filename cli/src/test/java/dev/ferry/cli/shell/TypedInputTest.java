package dev.ferry.cli.shell;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine.TypeConversionException;

class TypedInputTest {
  @ParameterizedTest
  @ValueSource(
      strings = {"1500000", "1,500,000", "1_500_000", " 1 500 000 ", "1.5E6", "1.5 M", "1500k"})
  void counts(String text) {
    assertEquals(1_500_000, new Count().convert(text));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "-1", "1.5", "1,5", "1,5M", "1e99", "9223372036854775808", "many"})
  void badCounts(String text) {
    assertThrows(TypeConversionException.class, () -> new Count().convert(text));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "1800",
        " 1800 S",
        "1800 seconds",
        "30m",
        "30 min",
        "0.5h",
        ".5 hrs",
        "29m60s",
        "0h 30min",
        "1,800"
      })
  void times(String text) {
    assertEquals(1800, new Seconds().convert(text).toSeconds());
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "0", "-1", "5ms", "1h30", "soon"})
  void badTimes(String text) {
    assertThrows(TypeConversionException.class, () -> new Seconds().convert(text));
  }

  @ParameterizedTest
  @ValueSource(strings = {"1000", " 1,000", "01000", "0x3E8"})
  void seeds(String text) {
    assertEquals(1000, new Seed().convert(text));
  }

  @Test
  void paths() {
    assertEquals(Path.of(" a", "~"), new FileName().convert(" a/~"));
    assertTrue(new FileName().convert("~/a").isAbsolute());
    assertEquals(new FileName().convert("~").resolve("a"), new FileName().convert("~/a"));
  }

  @Test
  void lists() {
    assertEquals(List.of("cpu", "opencl:1"), CommaList.split(List.of(" CPU,, OpenCL : 1", "cpu")));
  }
}
