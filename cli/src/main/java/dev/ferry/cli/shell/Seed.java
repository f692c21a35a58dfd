package dev.ferry.cli.shell;

import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads any 64-bit whole number, also in hex, with or without spaces, commas or underscores. */
public final class Seed implements ITypeConverter<Long> {
  @Override
  public Long convert(String text) {
    try {
      String digits = Count.withoutSeparators(text);
      return digits.regionMatches(true, 0, "0x", 0, 2)
          ? Long.parseUnsignedLong(digits.substring(2), 16)
          : Long.parseLong(digits);
    } catch (NumberFormatException _) {
      throw new TypeConversionException("'" + text + "' is not a whole number of 64 bits");
    }
  }
}
