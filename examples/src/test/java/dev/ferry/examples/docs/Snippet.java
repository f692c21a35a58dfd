package dev.ferry.examples.docs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A block of Java in a page of the docs. It is one of three things:
 *
 * <ul>
 *   <li>After {@code <!-- from: PATH -->}, a quotation of that file, in which a line {@code // ...}
 *       skips text.
 *   <li>With a {@code main} method, a whole file.
 *   <li>Otherwise imports, then statements that see {@link #IMPORTS}, {@code device}, {@code
 *       stream}, and the fields that {@code <!-- given: FIELDS -->} declares.
 * </ul>
 */
record Snippet(String page, long line, String given, Optional<String> from, String code) {
  private static final Pattern BLOCK =
      Pattern.compile(
          "(?:<!--\\s*(?<kind>given|from):(?<text>(?:(?!-->).)*+)-->\\s*)?"
              + "^[ \\t]*```[ \\t]*java\\b[^\\n]*\\n(?<code>.*?)^[ \\t]*```",
          Pattern.DOTALL | Pattern.MULTILINE | Pattern.CASE_INSENSITIVE);
  private static final Pattern LEADING_IMPORTS = Pattern.compile("(\\s*import [^;]*;)*");
  private static final Pattern PUBLIC_CLASS = Pattern.compile("public (?:final )?class (\\w+)");
  private static final String IMPORTS =
      """
      import dev.ferry.*; import dev.ferry.spi.*; import dev.ferry.tck.BackendTck; \
      import static dev.ferry.DataType.*; import static dev.ferry.Layout.*; \
      import static dev.ferry.Access.*; import static java.lang.foreign.ValueLayout.*; \
      import java.util.*; import java.lang.foreign.*; import java.nio.file.*; import java.time.*;\
      """;

  static List<Snippet> of(String page, String markdown) {
    return BLOCK
        .matcher(markdown)
        .results()
        .map(
            block ->
                new Snippet(
                    page,
                    markdown.substring(0, block.start("code")).lines().count() + 1,
                    "given".equals(block.group("kind")) ? block.group("text") : "",
                    "from".equals(block.group("kind"))
                        ? Optional.of(block.group("text").strip())
                        : Optional.empty(),
                    block.group("code")))
        .toList();
  }

  boolean isQuotedFrom(Path file) throws IOException {
    String source = Files.readString(file).replaceAll("\\s", "");
    int position = 0;
    for (String part : code.split("(?m)^\\s*// \\.\\.\\.$")) {
      String text = part.replaceAll("\\s", "");
      int start = source.indexOf(text, position);
      if (start < 0) {
        return false;
      }
      position = start + text.length();
    }
    return true;
  }

  boolean isWholeFile() {
    return code.contains("void main(");
  }

  String className() {
    Matcher declared = PUBLIC_CLASS.matcher(code);
    return isWholeFile() && declared.find() ? declared.group(1) : "Snippet";
  }

  /** Returns a source file in which the code has the line numbers that it has in its page. */
  String source() {
    String padding = "\n".repeat((int) line - 1);
    if (isWholeFile()) {
      return padding + code;
    }
    Matcher imports = LEADING_IMPORTS.matcher(code);
    imports.lookingAt();
    return IMPORTS
        + padding
        + imports.group()
        + "class Names { public static Device device; public static Stream stream; }"
        + "public class Snippet extends Names {"
        + given.replace('\n', ' ')
        + " public void run() throws Throwable {"
        + code.substring(imports.end())
        + "}}";
  }

  @Override
  public String toString() {
    return page + ":" + line;
  }
}
