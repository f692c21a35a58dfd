package dev.ferry.cli.shell;

import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads any 64-bit whole number, with or without spaces, commas or underscores. */
public final class Seed implements ITypeConverter<Long> {
  @Override
  public Long convert(String text) {
    try {
      return Long.valueOf(Count.withoutSeparators(text));
    } catch (NumberFormatException _) {
      throw new TypeConversionException("'" + text + "' is not a whole number of 64 bits");
    }
  }
}
