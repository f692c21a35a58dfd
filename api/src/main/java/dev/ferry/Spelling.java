package dev.ferry;

import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** Compares what people type with what they meant. */
final class Spelling {
  private static final Pattern SPACES = Pattern.compile("(?U)\\s+");

  private Spelling() {}

  /** Returns {@code text} in lower case and without spaces. */
  static String fold(String text) {
    return SPACES.matcher(text).replaceAll("").toLowerCase(Locale.ROOT);
  }

  /** Returns "Did you mean ...?" if a known word is within two edits of {@code typed}. */
  static Optional<String> suggestion(String typed, Collection<String> known) {
    return known.stream()
        .min(Comparator.comparingInt(word -> edits(typed, word)))
        .filter(word -> edits(typed, word) <= 2)
        .map(word -> "Did you mean " + word + "?");
  }

  private static int edits(String typed, String word) {
    String a = fold(typed);
    String b = fold(word);
    int[] row = new int[b.length() + 1];
    Arrays.setAll(row, j -> j);
    for (int i = 0; i < a.length(); i++) {
      int diagonal = row[0]++;
      for (int j = 0; j < b.length(); j++) {
        int replace = diagonal + (a.charAt(i) == b.charAt(j) ? 0 : 1);
        diagonal = row[j + 1];
        row[j + 1] = Math.min(replace, Math.min(row[j], row[j + 1]) + 1);
      }
    }
    return row[b.length()];
  }
}
