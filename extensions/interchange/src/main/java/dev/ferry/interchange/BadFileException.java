package dev.ferry.interchange;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import java.io.IOException;

/** What is wrong with a file's contents. {@link InputFile} adds the file's name. */
final class BadFileException extends IOException {
  private static final long serialVersionUID = 1;
  private static final int LONGEST_QUOTE = 120;

  BadFileException(String reason) {
    super(reason);
  }

  /** Returns text from a file in a form that suits a message: short, and on one line. */
  static String quote(String text) {
    String shortened = Ascii.truncate(text, LONGEST_QUOTE, "...");
    return "'" + CharMatcher.javaIsoControl().replaceFrom(shortened, '?') + "'";
  }

  /** Returns the message, which the JDK leaves out when a zip archive points past its own end. */
  static String reason(IOException cause) {
    return requireNonNullElse(cause.getMessage(), "the file ends too soon");
  }

  /** Returns {@code cause} as a fault of the array called {@code name}. */
  static BadFileException inArray(String name, IOException cause) {
    BadFileException named = new BadFileException("in array " + quote(name) + ", " + reason(cause));
    named.initCause(cause);
    return named;
  }
}
