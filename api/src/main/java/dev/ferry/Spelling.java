package dev.ferry;

import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** Compares what people type with what they meant. */
final class Spelling {
  private static final Pattern NOISE = Pattern.compile("(?U)[\\s\\p{Cf}\"'\\p{Pi}\\p{Pf}]+");

  private Spelling() {}

  /** Returns {@code text} in lower case, without spaces or the quotes that a file may keep. */
  static String fold(String text) {
    return NOISE.matcher(text).replaceAll("").toLowerCase(Locale.ROOT);
  }

  /** Returns "Did you mean ...?" if a known word is within two edits of {@code typed}. */
  static Optional<String> suggestion(String typed, Collection<String> known) {
    String text = fold(typed);
    return known.stream()
        // With another first letter, a short word is another word: a tpu is no cpu.
        .filter(word -> word.length() > 4 || text.startsWith(word.substring(0, 1)))
        .min(Comparator.comparingInt(word -> edits(text, fold(word))))
        .filter(word -> edits(text, fold(word)) <= 2)
        .map(word -> "Did you mean " + word + "?");
  }

  /** Counts the letters added, dropped or replaced, and the neighbours swapped. */
  private static int edits(String a, String b) {
    int[] above = new int[b.length() + 1];
    int[] row = new int[b.length() + 1];
    Arrays.setAll(row, j -> j);
    for (int i = 0; i < a.length(); i++) {
      int[] next = new int[row.length];
      next[0] = i + 1;
      for (int j = 0; j < b.length(); j++) {
        int replace = row[j] + (a.charAt(i) == b.charAt(j) ? 0 : 1);
        next[j + 1] = Math.min(replace, Math.min(next[j], row[j + 1]) + 1);
        if (i > 0 && j > 0 && a.charAt(i) == b.charAt(j - 1) && a.charAt(i - 1) == b.charAt(j)) {
          next[j + 1] = Math.min(next[j + 1], above[j - 1] + 1);
        }
      }
      above = row;
      row = next;
    }
    return row[b.length()];
  }
}
