package dev.ferry.cli.shell;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a whole number from 0 up as people type it: 1000000, 1,000,000, 1_000_000, 1e6 or 1M. */
public final class Count implements ITypeConverter<Long> {
  private static final Pattern SEPARATORS = Pattern.compile("(?U)[\\s_]|,(?=\\d{3}(?!\\d))");
  private static final Pattern COUNT =
      Pattern.compile("\\+?(\\d+(?:\\.\\d+)?(?:e\\+?\\d{1,2})?)([kmgt]?)");

  static String withoutSeparators(String text) {
    return SEPARATORS.matcher(text).replaceAll("");
  }

  @Override
  public Long convert(String text) {
    Matcher count = COUNT.matcher(withoutSeparators(text).toLowerCase(Locale.ROOT));
    if (!count.matches()) {
      throw new TypeConversionException(
          "'" + text + "' is not a count from 0 up, such as 5000, 1e6 or 2M");
    }
    try {
      int zeros = count.group(2).isEmpty() ? 0 : 3 * ("kmgt".indexOf(count.group(2)) + 1);
      return new BigDecimal(count.group(1)).scaleByPowerOfTen(zeros).longValueExact();
    } catch (ArithmeticException _) {
      throw new TypeConversionException(
          "'" + text + "' is not a whole number of at most " + Long.MAX_VALUE);
    }
  }
}
