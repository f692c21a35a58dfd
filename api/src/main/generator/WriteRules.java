import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Writes the source of {@code dev.ferry.spec.Rules} from the specification. An IDE follows only a
 * link to a Java element, so each rule becomes a constant whose Javadoc is the rule's text.
 *
 * <p>Usage: {@code java WriteRules.java SPECIFICATION SOURCE_ROOT}
 */
final class WriteRules {
  private static final Pattern RULE =
      Pattern.compile("\\*\\*([A-Z]+-\\d+)\\*\\* \\((?:driver|runtime)\\) (.+) \\*Why:\\* (.+)");
  private static final Pattern MARKUP =
      Pattern.compile(
          "`(?<code>[^`]+)`|\\[(?<label>[^]]+)]\\((?<page>[^)#]*)[^)]*\\)|(?<rule>\\b[A-Z]{3,}-\\d+)"
              + "|\\*(?<term>[^*]+)\\*");
  private static final String SOURCE =
      """
      // The build writes this file from docs/specification.md.
      package dev.ferry.spec;

      /**
       * The rules of Ferry's specification. The constants exist so that Javadoc can link to the
       * rules, and a program has no use for them. Later versions may add rules, anywhere in the order.
       */
      public enum Rules {
      %s
      }
      """;

  private WriteRules() {}

  public static void main(String[] arguments) throws IOException {
    List<String> constants =
        Arrays.stream(Files.readString(Path.of(arguments[0])).split("\\R{2,}"))
            .filter(paragraph -> paragraph.matches("(?s)\\*\\*[A-Z]+-\\d.*"))
            .map(paragraph -> constant(paragraph.replaceAll("\\s+", " ").strip()))
            .toList();
    String source = SOURCE.formatted(String.join(",\n\n", constants));
    Path file = Path.of(arguments[1], "dev/ferry/spec/Rules.java");
    // A file that is written again would make Maven compile every module again.
    if (!Files.exists(file) || !Files.readString(file).equals(source)) {
      Files.createDirectories(file.getParent());
      Files.writeString(file, source);
    }
  }

  private static String constant(String paragraph) {
    Matcher rule = RULE.matcher(paragraph);
    if (!rule.matches()) {
      throw new IllegalArgumentException("A rule lacks its subject or its reason: " + paragraph);
    }
    return "  /**\n%s   *\n%s   */\n  %s"
        .formatted(
            comment(html(rule.group(2))),
            comment("<p><i>Why:</i> " + html(rule.group(3))),
            nameOf(rule.group(1)));
  }

  private static String html(String markdown) {
    String text =
        markdown
            .replace("&", "&amp;")
            .replace("<", "&lt;")
            .replace(">", "&gt;")
            .replace("@", "&#64;")
            .replace("\\", "&#92;");
    return MARKUP
        .matcher(text)
        .replaceAll(markup -> Matcher.quoteReplacement(tag(markup)))
        .replace("*/", "*&#47;");
  }

  private static String tag(MatchResult markup) {
    if (markup.group("code") instanceof String code) {
      return "<code>" + code + "</code>";
    }
    if (markup.group("rule") instanceof String rule) {
      return "{@link #%s %s}".formatted(nameOf(rule), rule);
    }
    if (markup.group("term") instanceof String term) {
      return "<i>" + term + "</i>";
    }
    String page = markup.group("page");
    return markup.group("label") + (page.isEmpty() ? "" : " (see docs/" + page + ")");
  }

  private static String comment(String text) {
    return text.replaceAll("(.{1,95}|\\S+)(?: |$)", "   * $1\n");
  }

  private static String nameOf(String rule) {
    return rule.replace('-', '_');
  }
}
