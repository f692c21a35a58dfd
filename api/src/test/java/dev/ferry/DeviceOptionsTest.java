package dev.ferry;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeviceOptionsTest {
  private static DeviceOptions defaultsWith(String property, String value) {
    System.setProperty(property, value);
    try {
      return DeviceOptions.defaults();
    } finally {
      System.clearProperty(property);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "4G, 4294967296",
    "4g, 4294967296",
    "' 4 GiB ', 4294967296",
    "4GB, 4294967296",
    "4Gi, 4294967296",
    "1.5M, 1572864",
    "2t, 2199023255552",
    "64kb, 65536",
    "1_000, 1000",
    "12 bytes, 12",
    "0, 0",
    "'1,024 M', 1073741824",
    "'1,073,741,824', 1073741824",
    ".5G, 536870912",
    "1.5e9, 1500000000",
    "2 Gigabytes, 2147483648",
    "2 gigs, 2147483648",
    "\"4G\", 4294967296",
    "none, 9223372036854775807",
    "' Unlimited', 9223372036854775807",
    "OFF, 9223372036854775807",
    "' ', 9223372036854775807"
  })
  void sizesWorkAsPeopleTypeThem(String text, long bytes) {
    assertEquals(bytes, defaultsWith("ferry.memoryLimit", text).memoryLimit());
    assertEquals(bytes, defaultsWith("ferry.pinnedLimit", text).pinnedLimit());
  }

  @Test
  void optionsAreValues() {
    DeviceOptions limited = DeviceOptions.defaults().withMemoryLimit(2048);
    assertEquals(limited, defaultsWith("ferry.memoryLimit", "2k"));
    assertEquals(limited.hashCode(), defaultsWith("ferry.memoryLimit", "2k").hashCode());
    assertNotEquals(limited, limited.withoutPool());
    assertEquals(
        "memory limit 2048 bytes, pinned limit none, pool true, allocation stacks false",
        limited.toString());
  }

  @ParameterizedTest
  @CsvSource({
    "FALSE, false",
    "' off', false",
    "0, false",
    "Disabled, false",
    "Yes, true",
    "'', true"
  })
  void flagsWorkAsPeopleTypeThem(String text, boolean usesPool) {
    assertEquals(usesPool, defaultsWith("ferry.pool", text).usesPool());
  }

  @ParameterizedTest
  @CsvSource({
    "ferry.memoryLimit, -1",
    "ferry.memoryLimit, '1,5G'",
    "ferry.memoryLimit, '0,500G'",
    "ferry.memoryLimit, 50%",
    "ferry.memoryLimit, 4X",
    "ferry.memoryLimit, 1.5",
    "ferry.pinnedLimit, 8388608T",
    "ferry.debug, maybe"
  })
  void aMalformedSettingIsNamed(String property, String text) {
    Exception thrown =
        assertThrows(IllegalArgumentException.class, () -> defaultsWith(property, text));
    assertTrue(
        thrown.getMessage().startsWith(property + " is '" + text + "'"), thrown.getMessage());
  }
}
