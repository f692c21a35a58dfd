package dev.ferry.compiler.c;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The macros in this package's headers, whose names start with {@code JAVA_}. A body cannot define
 * functions, so they are its library. A paragraph uses only its own macros and earlier ones.
 */
final class Macros {
  private record Paragraph(String text, Set<String> defined, Set<String> mentioned) {}

  private static final Pattern MENTION = Pattern.compile("(JAVA_\\w+)");
  private static final Pattern DEFINITION = Pattern.compile("#define (JAVA_\\w+)");
  private static final Pattern COMMENT = Pattern.compile("(?m)^//.*\n?");
  private static final List<Paragraph> PARAGRAPHS = read("languages.h", "floats.h");

  private Macros() {}

  /** Returns whether there is a macro of this name. */
  static boolean has(String name) {
    return PARAGRAPHS.stream().anyMatch(paragraph -> paragraph.defined().contains(name));
  }

  /** Returns the paragraphs that {@code code} needs, directly or not. */
  static String neededBy(String code) {
    Set<String> needed = find(MENTION, code);
    List<String> texts = new ArrayList<>();
    for (Paragraph paragraph : PARAGRAPHS.reversed()) {
      if (!Collections.disjoint(needed, paragraph.defined())) {
        texts.add(paragraph.text() + "\n");
        needed.addAll(paragraph.mentioned());
      }
    }
    return String.join("", texts.reversed());
  }

  private static List<Paragraph> read(String... headers) {
    List<Paragraph> paragraphs = new ArrayList<>();
    for (String header : headers) {
      try (InputStream in = requireNonNull(Macros.class.getResourceAsStream(header), header)) {
        String all = new String(in.readAllBytes(), UTF_8).replace("\r", "");
        for (String commented : Splitter.on("\n\n").split(all)) {
          String text = COMMENT.matcher(commented).replaceAll("").strip();
          paragraphs.add(new Paragraph(text, find(DEFINITION, text), find(MENTION, text)));
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return List.copyOf(paragraphs);
  }

  private static Set<String> find(Pattern pattern, String text) {
    Set<String> names = new HashSet<>();
    for (Matcher matcher = pattern.matcher(text); matcher.find(); ) {
      names.add(matcher.group(1));
    }
    return names;
  }
}
