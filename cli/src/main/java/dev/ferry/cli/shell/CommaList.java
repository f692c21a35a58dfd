package dev.ferry.cli.shell;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import java.util.List;
import java.util.Locale;

/** Reads the comma lists of {@code --backend} and {@code --rule}. */
public final class CommaList {
  private CommaList() {}

  /** Returns each item of these comma lists once, in lower case and without spaces. */
  public static List<String> split(List<String> lists) {
    String text = CharMatcher.whitespace().removeFrom(String.join(",", lists));
    return Splitter.on(',')
        .omitEmptyStrings()
        .splitToStream(Text.printable(text).toLowerCase(Locale.ROOT))
        .distinct()
        .toList();
  }
}
