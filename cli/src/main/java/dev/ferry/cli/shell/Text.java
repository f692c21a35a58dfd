package dev.ferry.cli.shell;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.Locale;
import java.util.regex.Pattern;

/** Puts values into words. */
public final class Text {
  private static final Gson GSON =
      new GsonBuilder().setPrettyPrinting().serializeNulls().disableHtmlEscaping().create();
  private static final Pattern LINE_BREAKS = Pattern.compile("\\s*\\R\\s*");
  private static final Pattern UNPRINTABLE =
      Pattern.compile("[\\p{Cc}\\p{Cs}\\uFFFE\\uFFFF&&[^\\n\\t]]");

  private Text() {}

  /** Replaces the characters that would steer a terminal, or that XML cannot hold. */
  public static String printable(String text) {
    return UNPRINTABLE.matcher(text).replaceAll("\uFFFD");
  }

  /** Returns {@code text} as one printable line. */
  public static String oneLine(String text) {
    return printable(LINE_BREAKS.matcher(text.strip()).replaceAll(" "));
  }

  /** Formats with the same digits and separators in every locale. */
  @SuppressWarnings("AnnotateFormatMethod")
  public static String format(String format, Object... values) {
    return String.format(Locale.ROOT, format, values);
  }

  /** Returns a size such as "512 B" or "23.5 GiB". */
  public static String byteSize(long bytes) {
    int power = (Long.SIZE - 1 - Long.numberOfLeadingZeros(bytes | 1)) / 10;
    return power == 0
        ? bytes + " B"
        : format("%.1f %siB", bytes / Math.pow(1024, power), " KMGTPE".charAt(power));
  }

  /** Returns {@code value} as indented JSON. */
  public static String json(Object value) {
    return GSON.toJson(value);
  }

  /** Returns {@code word} as a shell must be given it. */
  public static String quoted(String word) {
    return word.matches("[\\w@%+=:,./-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }

  /** Returns the operating system, the processor and the Java that this runs on. */
  public static String platform() {
    return format(
        "%s %s, %d processors, Java %s",
        System.getProperty("os.name"),
        System.getProperty("os.arch"),
        Runtime.getRuntime().availableProcessors(),
        Runtime.version());
  }

  /** Returns the file and the cause, which the JDK leaves to the type of some exceptions. */
  public static String describe(IOException problem) {
    return problem.getMessage()
        + switch (problem) {
          case NoSuchFileException _ -> ": no such file or folder";
          case AccessDeniedException _ -> ": permission denied";
          case FileAlreadyExistsException _ -> ": a file of that name is in the way";
          default -> "";
        };
  }
}
