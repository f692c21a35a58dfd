package dev.ferry;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads a selector's text (SELECT-1), and says what a mistaken one may have meant. */
final class Selector {
  static final String AUTO = "auto";
  static final String GPU = "gpu";

  private static final Pattern ITEM = Pattern.compile("(auto)|(?!auto:)([^:]+)(?::(\\d{1,9}))?");

  /** The words that people use for what each selector reaches. */
  private static final Map<String, String> OTHER_WORDS =
      Map.ofEntries(
          Map.entry("cuda", "nvidia|nv|jcuda|ptx"),
          Map.entry("opencl", "amd|rocm|hip|intel|metal|apple|pocl|rusticl|jocl|ocl|cl"),
          Map.entry("cpu", "host|java|jvm|none|off"),
          Map.entry(AUTO, "default|any|all|best|automatic"));

  /** One item of the list. */
  record Preference(String name, OptionalInt index) {}

  private final Set<String> names = new TreeSet<>(Set.of(AUTO, GPU));

  /** For selectors among {@code backends} and Ferry's own, whether those are present or not. */
  Selector(Collection<String> backends) {
    names.addAll(backends);
    names.addAll(Services.OWN_BACKENDS.keySet());
  }

  List<Preference> parse(String selector) {
    List<Preference> preferences = new ArrayList<>();
    for (String item : Spelling.fold(requireNonNull(selector, "selector")).split(",", -1)) {
      Matcher parts = ITEM.matcher(item);
      if (parts.matches()) {
        String index = parts.group(3);
        preferences.add(
            index == null
                ? new Preference(item, OptionalInt.empty())
                : new Preference(parts.group(2), OptionalInt.of(Integer.parseInt(index))));
      } else if (!item.isEmpty()) {
        throw new IllegalArgumentException(
            "The backend selector '%s' is malformed. %s"
                .formatted(
                    selector,
                    punctuated(item)
                        .orElse(
                            "Write a name (cuda), name:index (opencl:1), or a list (cuda,cpu).")));
      }
    }
    return preferences.isEmpty() ? List.of(new Preference(AUTO, OptionalInt.empty())) : preferences;
  }

  /** Returns advice if {@code wanted}, which no backend answers to, looks like a slip. */
  Optional<String> correction(Preference wanted) {
    String name = wanted.name();
    if (names.contains(name)) {
      return Optional.empty();
    }
    if (name.matches("\\d+")) {
      return Optional.of("An index follows its backend's name, as in cuda:" + name + ".");
    }
    return punctuated(wanted.index().isEmpty() ? name : name + ":" + wanted.index().getAsInt())
        .or(
            () ->
                otherWord(name).isPresent() ? Optional.empty() : Spelling.suggestion(name, names));
  }

  /** Returns advice if {@code name} is a vendor's or an everyday word for a known selector. */
  static Optional<String> otherWord(String name) {
    return OTHER_WORDS.entrySet().stream()
        .filter(words -> name.matches(words.getValue()))
        .map(words -> "Did you mean " + words.getKey() + "?")
        .findFirst();
  }

  /** Repairs an item that is made of known names and indices, such as "cuda;cpu" or "cuda0". */
  private Optional<String> punctuated(String item) {
    String anyName =
        names.stream()
            .sorted(Comparator.comparingInt(name -> -name.length()))
            .map(Pattern::quote)
            .collect(Collectors.joining("|"));
    // A minus sign after a colon belongs to the index, which cannot be repaired.
    Matcher part =
        Pattern.compile(
                "\\G\\W*(?:or|and|then)??(" + anyName + ")(?:(?!:-)[\\W_]*(\\d{1,9}))?[\\W_]*")
            .matcher(item);
    List<String> items = new ArrayList<>();
    int end = 0;
    while (part.find()) {
      boolean indexed = part.group(2) != null && !part.group(1).equals(AUTO);
      items.add(indexed ? part.group(1) + ":" + part.group(2) : part.group(1));
      end = part.end();
    }
    return end < item.length()
        ? Optional.empty()
        : Optional.of(
            "Did you mean %s?%s"
                .formatted(
                    String.join(",", items), items.size() > 1 ? " A list needs commas." : ""));
  }
}
