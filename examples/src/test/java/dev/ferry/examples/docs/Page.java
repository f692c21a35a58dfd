package dev.ferry.examples.docs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A Markdown file of the manual, named by its path from the project's root. */
record Page(String name, String text) {
  static final Path ROOT = Path.of("..");

  static List<Page> all() throws IOException {
    List<Page> pages = new ArrayList<>();
    try (Stream<Path> files = Stream.concat(Files.list(ROOT), Files.list(ROOT.resolve("docs")))) {
      for (Path file : files.filter(path -> path.toString().endsWith(".md")).sorted().toList()) {
        pages.add(read(file));
      }
    }
    return pages;
  }

  static Page read(Path file) throws IOException {
    return new Page(ROOT.relativize(file).toString().replace('\\', '/'), Files.readString(file));
  }

  /** Returns the targets of the links and pictures that stay within the project. */
  List<String> links() {
    return find("(?:]\\(|<img src=\")(?!\\w+:)([^)\"\\s]+)[)\"]").toList();
  }

  /** Returns what may follow {@code #} in a link to this page, by GitHub's rule. */
  List<String> anchors() {
    return find("(?m)^#+ (.*)")
        .map(title -> title.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-'))
        .toList();
  }

  private Stream<String> find(String regex) {
    String prose = text.replaceAll("(?s)```.*?```", "");
    return Pattern.compile(regex).matcher(prose).results().map(match -> match.group(1));
  }

  @Override
  public String toString() {
    return name;
  }
}
