package dev.ferry.interchange;

import static dev.ferry.interchange.BadFileException.quote;

import com.google.common.primitives.Longs;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses the Python literals of a {@code .npy} header: a dict to a {@code Map}, a tuple or a list
 * to a {@code List}, and the rest to {@code String}, {@code Long}, {@code Boolean} or an empty
 * {@code Optional}. Escapes stay as they are, since only the names of fields have any.
 */
final class PythonLiteral {
  private static final int MAX_DEPTH = 64;

  /** Python 2 wrote {@code 3L} and {@code u'name'}. */
  private static final Pattern WORD = Pattern.compile("True|False|None|(-?\\d++)L?|[ub]?(['\"])");

  private final String text;
  private int at;

  private PythonLiteral(String text) {
    this.text = text;
  }

  static Object parse(String text) throws BadFileException {
    PythonLiteral parser = new PythonLiteral(text);
    Object value = parser.value(0);
    parser.skipSpace();
    if (parser.at < text.length()) {
      throw parser.expected("the end");
    }
    return value;
  }

  private Object value(int depth) throws BadFileException {
    if (depth > MAX_DEPTH) {
      throw expected("less nesting");
    } else if (take('{')) {
      return dict(depth + 1);
    } else if (take('(')) {
      return sequence(')', depth + 1);
    } else if (take('[')) {
      return sequence(']', depth + 1);
    }
    Matcher word = WORD.matcher(text).region(at, text.length());
    if (!word.lookingAt()) {
      throw expected("a value");
    }
    if (word.group(1) != null) {
      Long number = Longs.tryParse(word.group(1));
      if (number == null) {
        throw expected("a number that fits 64 bits");
      }
      at = word.end();
      return number;
    }
    at = word.end();
    return switch (word.group()) {
      case "True" -> true;
      case "False" -> false;
      case "None" -> Optional.empty();
      default -> string(text.charAt(at - 1));
    };
  }

  private Map<Object, Object> dict(int depth) throws BadFileException {
    Map<Object, Object> entries = new LinkedHashMap<>();
    while (!take('}')) {
      Object key = value(depth);
      if (!take(':')) {
        throw expected("':'");
      }
      if (entries.put(key, value(depth)) != null) {
        throw new BadFileException("the header has the key " + quote(key.toString()) + " twice");
      }
      endItem('}');
    }
    return entries;
  }

  private List<Object> sequence(char closer, int depth) throws BadFileException {
    List<Object> items = new ArrayList<>();
    while (!take(closer)) {
      items.add(value(depth));
      endItem(closer);
    }
    return items;
  }

  private void endItem(char closer) throws BadFileException {
    if (!take(',') && !isAt(closer)) {
      throw expected("',' or '" + closer + "'");
    }
  }

  private String string(char closer) throws BadFileException {
    for (int end = at; end < text.length(); end += text.charAt(end) == '\\' ? 2 : 1) {
      if (text.charAt(end) == closer) {
        String string = text.substring(at, end);
        at = end + 1;
        return string;
      }
    }
    throw expected("a string that ends");
  }

  private boolean take(char wanted) {
    skipSpace();
    boolean found = isAt(wanted);
    at += found ? 1 : 0;
    return found;
  }

  private boolean isAt(char wanted) {
    return at < text.length() && text.charAt(at) == wanted;
  }

  private void skipSpace() {
    while (at < text.length() && Character.isWhitespace(text.charAt(at))) {
      at++;
    }
  }

  private BadFileException expected(String what) {
    return new BadFileException(
        "the header is malformed: it needs %s at character %s of %s"
            .formatted(what, at, quote(text.stripTrailing())));
  }
}
