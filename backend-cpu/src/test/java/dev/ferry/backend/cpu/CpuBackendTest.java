package dev.ferry.backend.cpu;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ferry.BackendUnavailableException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CpuBackendTest {
  private static final String DEVICES = "ferry.cpu.devices";

  private final String original = System.getProperty(DEVICES, "");

  @AfterEach
  void restore() {
    System.setProperty(DEVICES, original);
  }

  @ParameterizedTest
  @CsvSource({"'',1", "'  ',1", "3,3", "' 2 ',2", "+04,4", "1024,1024"})
  void theCountIsReadAsPeopleTypeIt(String text, int count) {
    System.setProperty(DEVICES, text);
    assertEquals(count - 1, new CpuBackend().devices().getLast().index());
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "-1", "two", "1.5", "1 2", "1025", "99999999999"})
  void aMalformedCountIsNamed(String text) {
    System.setProperty(DEVICES, text);
    assertEquals(
        "ferry.cpu.devices is '" + text + "'. Set it to a whole number from 1 to 1024.",
        assertThrows(BackendUnavailableException.class, new CpuBackend()::devices).getMessage());
  }
}
