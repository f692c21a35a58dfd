package dev.ferry.spi;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Splits C as its preprocessor would, so that nothing in a comment or a string is taken for code.
 */
final class CTokens {
  /** A token, and the white space and comments before it. */
  record Token(String gap, String text, int directive) {
    /** Each directive has a number of its own, and other code has 0. */
    boolean isInDirective() {
      return directive != 0;
    }

    boolean isWord() {
      return !text.isEmpty() && Character.isJavaIdentifierStart(text.charAt(0));
    }
  }

  private static final Pattern LINE_END = Pattern.compile("\r\n?");

  /** Clang joins two lines even if spaces follow the backslash, and not every compiler does. */
  private static final Pattern LOOSE_SPLICE = Pattern.compile("\\\\\\h++\n");

  private static final Pattern PIECE =
      Pattern.compile(
          """
            (?<invisible> \\p{Cf} )
          | (?<space> [\\p{Z}\\x1A\\x85] )
          | (?<gap> \\s | \\\\\\n | // (?: [^\\\\\\n]++ | \\\\.? )*+ | /\\* .*? (?: \\*/ | \\z ) )
          | " (?: [^"\\\\\\n]++ | \\\\. )*+ " | ' (?: [^'\\\\\\n]++ | \\\\. )*+ '
          | \\.? \\d (?: [eEpP][+-] | '?\\w | \\. )*+
          | [\\p{L}\\w$]++ | \\#\\# | == | .
          """,
          Pattern.COMMENTS | Pattern.DOTALL);

  private CTokens() {}

  /**
   * Returns the tokens, the last of which is empty. Their gaps have plain line ends and spaces, and
   * none of the invisible marks that editors and web pages leave, such as a byte order mark.
   */
  static List<Token> of(String source) {
    String lines = LINE_END.matcher(source.replace('\0', ' ')).replaceAll("\n");
    Matcher piece = PIECE.matcher(LOOSE_SPLICE.matcher(lines).replaceAll("\\\\\n"));
    List<Token> tokens = new ArrayList<>();
    StringBuilder gap = new StringBuilder();
    boolean startsLine = true;
    int directive = 0;
    while (piece.find()) {
      String text = piece.group();
      if (piece.start("space") >= 0) {
        gap.append(' ');
      } else if (piece.start("gap") >= 0) {
        gap.append(text);
        startsLine |= text.equals("\n");
      } else if (piece.start("invisible") < 0) {
        if (startsLine) {
          directive = text.equals("#") ? tokens.size() + 1 : 0;
        }
        tokens.add(new Token(gap.toString(), text, directive));
        gap.setLength(0);
        startsLine = false;
      }
    }
    tokens.add(new Token(gap.toString(), "", 0));
    return tokens;
  }
}
