package dev.ferry.tck.runner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import dev.ferry.tck.report.Rule;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The rules, read from the copy of the specification that the build puts in the jar. */
final class Specification {
  private static final Pattern RULE =
      Pattern.compile("\\*\\*([A-Z]+-\\d+)\\*\\* \\((driver|runtime)\\) (.+) \\*Why:\\* (.+)");

  private Specification() {}

  static List<Rule> rules() {
    return Splitter.onPattern("\\R{2,}")
        .splitToStream(resource("specification.md"))
        .filter(paragraph -> paragraph.matches("(?s)\\*\\*[A-Z]+-\\d.*"))
        .map(paragraph -> parse(paragraph.replaceAll("\\s+", " ").strip()))
        .toList();
  }

  static String version() {
    return resource("version.txt").strip();
  }

  private static Rule parse(String paragraph) {
    Matcher parts = RULE.matcher(paragraph);
    if (!parts.matches()) {
      throw new IllegalStateException("A rule lacks its subject or its reason: " + paragraph);
    }
    Rule.Subject subject = Rule.Subject.valueOf(parts.group(2).toUpperCase(Locale.ROOT));
    return new Rule(parts.group(1), parts.group(3), parts.group(4), subject);
  }

  private static String resource(String name) {
    try (InputStream file = requireNonNull(Specification.class.getResourceAsStream(name), name)) {
      return new String(file.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
