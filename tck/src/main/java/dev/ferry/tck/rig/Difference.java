package dev.ferry.tck.rig;

import static org.junit.jupiter.api.Assertions.fail;

import dev.ferry.DataType;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;

/** Finds the first element in which two storages differ. */
public final class Difference {
  private Difference() {}

  /** Describes the first wrong element of {@code actual}, which {@code what} names, if any is. */
  public static Optional<String> of(String what, DataType<?> type, byte[] expected, byte[] actual) {
    int at = Arrays.mismatch(expected, actual);
    if (at < 0) {
      return Optional.empty();
    }
    int index = at / type.byteSize();
    return Optional.of(
        "The first wrong element of %s is at index %s of %s: expected %s, but was %s."
            .formatted(
                what,
                index,
                expected.length / type.byteSize(),
                element(type, expected, index),
                element(type, actual, index)));
  }

  /** Fails at the first wrong element. */
  public static void assertNone(String what, DataType<?> type, byte[] expected, byte[] actual) {
    of(what, type, expected, actual).ifPresent(message -> fail(message));
  }

  private static String element(DataType<?> type, byte[] bytes, int index) {
    int from = index * type.byteSize();
    return "%s (bytes %s)"
        .formatted(
            type.read(MemorySegment.ofArray(bytes), from),
            HexFormat.ofDelimiter(" ").formatHex(bytes, from, from + type.byteSize()));
  }
}
