package dev.ferry.spi;

import dev.ferry.spi.CTokens.Token;
import java.math.BigInteger;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A kernel's body, respelt where compilers would read it differently. It keeps its lines. No type
 * or number is left wider than 64 bits: OpenCL gives {@code long long} and {@code long double} 128.
 */
final class CBody {
  private static final Set<String> SPECIFIERS =
      Set.of("long", "int", "double", "signed", "unsigned", "const", "volatile", "static");
  private static final Set<String> BEFORE_EXPRESSIONS =
      Set.of("return", "else", "do", "case", "sizeof", "and", "or", "not");
  private static final Pattern NUMBER_TYPE =
      Pattern.compile("u?(char|short|int|long)|float|double|unsigned|const|\\w+_t");
  private static final Pattern INTEGER =
      Pattern.compile("(?i)(?<digits>0x\\p{XDigit}+|0b[01]+|\\d+)(?<suffix>u?l{0,2}|l{1,2}u)");
  private static final Pattern LONG_DOUBLE =
      Pattern.compile("(?i)(0x[\\p{XDigit}.]+p[+-]?\\d+|(?=.*[.e])\\.?\\d[\\d.e+-]*)l");
  private static final Pattern LARGE_DECIMAL = Pattern.compile("[1-9]\\d{18,19}");
  private static final Pattern LONG_LONG_SUFFIX = Pattern.compile("[uU]?(ll|LL)|(ll|LL)[uU]");

  private final CLanguage language;
  private final List<Token> tokens;
  private final Set<String> spellings = new HashSet<>();
  private final Set<String> ownFunctions = new HashSet<>();
  private final Set<String> ownValues = new HashSet<>();

  CBody(String source, CLanguage language) {
    this.language = language;
    tokens = CTokens.of(source);
    for (int at = 0; at < tokens.size(); at++) {
      Token token = tokens.get(at);
      spellings.add(token.text());
      if (token.isWord()) {
        noteIfDeclared(at);
      }
    }
  }

  private void noteIfDeclared(int at) {
    Token token = tokens.get(at);
    String before = neighbour(at, -1);
    String after = neighbour(at, 1);
    boolean followsType =
        !before.isEmpty()
            && tokens.get(at - 1).isWord()
            && (token.isInDirective()
                ? NUMBER_TYPE.matcher(before).matches()
                : !BEFORE_EXPRESSIONS.contains(before));
    if (followsType && after.equals("(")) {
      ownFunctions.add(token.text());
    } else if (after.equals("=") || (followsType && NUMBER_TYPE.matcher(before).matches())) {
      ownValues.add(token.text());
    }
  }

  /** Returns whether {@code token} occurs outside comments and strings. */
  boolean mentions(String token) {
    return spellings.contains(token);
  }

  boolean mentionsAny(Pattern token) {
    return spellings.stream().anyMatch(token.asMatchPredicate());
  }

  boolean declaresFunction(String name) {
    return ownFunctions.contains(name);
  }

  boolean declaresValue(String name) {
    return ownValues.contains(name);
  }

  String text() {
    StringBuilder text = new StringBuilder();
    for (int at = 0; at < tokens.size(); at++) {
      text.append(tokens.get(at).gap()).append(respelt(at));
    }
    return text.toString();
  }

  private String respelt(int at) {
    Token token = tokens.get(at);
    String text = token.text();
    if (text.equals("long")) {
      boolean isSurplus =
          hasSpecifier(at, -1, "double")
              || hasSpecifier(at, 1, "double")
              || (language == CLanguage.OPENCL && hasSpecifier(at, -1, "long"));
      return isSurplus ? " ".repeat(text.length()) : text;
    }
    if (token.isWord()) {
      return isPastedSuffix(at) ? narrowed(text) : text;
    }
    Matcher integer = INTEGER.matcher(text);
    if (integer.matches()) {
      return integer(integer.group("digits"), integer.group("suffix"));
    }
    return LONG_DOUBLE.matcher(text).matches() ? text.substring(0, text.length() - 1) : text;
  }

  private String integer(String digits, String suffix) {
    // Left without a U, a decimal beyond the signed range would get a wider type.
    boolean needsU =
        !suffix.toLowerCase(Locale.ROOT).contains("u")
            && LARGE_DECIMAL.matcher(digits).matches()
            && new BigInteger(digits).bitLength() == Long.SIZE;
    return digits + (needsU ? "U" : "") + narrowed(suffix);
  }

  private String narrowed(String suffix) {
    return language == CLanguage.OPENCL ? suffix.replace("LL", "L").replace("ll", "l") : suffix;
  }

  /** Tells {@code n##LL}, which makes a number, from one that makes a name such as {@code vLL}. */
  private boolean isPastedSuffix(int at) {
    String suffix = tokens.get(at).text();
    return neighbour(at, -1).equals("##")
        && LONG_LONG_SUFFIX.matcher(suffix).matches()
        && tokens.stream()
            .filter(stem -> stem.isWord() && !stem.text().equals("N")) // NULL is not pasted
            .noneMatch(stem -> mentions(stem.text() + suffix));
  }

  /** Looks one way along the words of a type, which C allows in any order. */
  private boolean hasSpecifier(int from, int direction, String wanted) {
    for (int at = from; SPECIFIERS.contains(neighbour(at, direction)); at += direction) {
      if (neighbour(at, direction).equals(wanted)) {
        return true;
      }
    }
    return false;
  }

  /** Returns the next token in a direction, or nothing at the edge of the body or a directive. */
  private String neighbour(int at, int direction) {
    int other = at + direction;
    return other >= 0 && tokens.get(other).directive() == tokens.get(at).directive()
        ? tokens.get(other).text()
        : "";
  }
}
