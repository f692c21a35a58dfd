package dev.ferry.examples.docs;

import static dev.ferry.examples.docs.Page.ROOT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every link leads somewhere, and every page can be found. */
class LinksTest {
  private static final Pattern PAGE_IN_SOURCE = Pattern.compile("docs/[\\w-]+\\.md(#[\\w-]+)?");
  private static final Pattern MODULE = Pattern.compile("<module>(.+)</module>");

  @ParameterizedTest
  @MethodSource("dev.ferry.examples.docs.Page#all")
  void everyLinkResolves(Page page) throws IOException {
    assertEquals(List.of(), broken(page));
  }

  @Test
  void theReadmeListsEveryPage() throws IOException {
    String readme = Page.read(ROOT.resolve("README.md")).text();
    List<String> listed =
        new Page("README.md", readme.substring(readme.indexOf("## The manual"))).links();
    assertEquals(
        Page.all().stream().map(Page::name).filter(name -> name.startsWith("docs/")).toList(),
        listed.stream().sorted().toList());
  }

  @Test
  void thePagesThatSourcesAndScriptsNameExist() throws IOException {
    List<String> mentions = new ArrayList<>();
    List<String> stale = new ArrayList<>();
    for (Path file : sources()) {
      String text = Files.readString(file, ISO_8859_1);
      for (String link : PAGE_IN_SOURCE.matcher(text).results().map(MatchResult::group).toList()) {
        mentions.add(link);
        if (!resolves(ROOT.resolve("README.md"), link)) {
          stale.add(file + ": " + link);
        }
      }
    }
    assertFalse(mentions.isEmpty(), "No source was searched");
    assertEquals(List.of(), stale);
  }

  @Test
  void theCheckFindsWhatIsBroken() throws IOException {
    Page page =
        new Page(
            "docs/tutorial.md",
            """
            [a](arrays.md#views), [b](../api), [c](#simulate-heat), [d](https://example.org/gone)
            [e](gone.md), [f](arrays.md#gone), [g](#views), [h](../pom.xml#gone)
            <img src="heat.png"> <img src="gone.png">
            ```java
            table[i](code.md)
            ```
            """);
    assertEquals(
        List.of("gone.md", "arrays.md#gone", "#views", "../pom.xml#gone", "gone.png"),
        broken(page));
  }

  private static List<String> broken(Page page) throws IOException {
    List<String> broken = new ArrayList<>();
    for (String link : page.links()) {
      if (!resolves(ROOT.resolve(page.name()), link)) {
        broken.add(link);
      }
    }
    return broken;
  }

  private static boolean resolves(Path from, String link) throws IOException {
    String[] parts = link.split("#", 2);
    Path target = parts[0].isEmpty() ? from : from.resolveSibling(parts[0]);
    if (parts.length == 1) {
      return Files.exists(target);
    }
    return target.toString().endsWith(".md")
        && Files.exists(target)
        && Page.read(target).anchors().contains(parts[1]);
  }

  /** Returns the scripts and each module's sources, and nothing else that a clone may hold. */
  private static List<Path> sources() throws IOException {
    List<Path> folders = new ArrayList<>(List.of(ROOT.resolve(".ci"), ROOT.resolve("scripts")));
    MODULE
        .matcher(Files.readString(ROOT.resolve("pom.xml")))
        .results()
        .forEach(module -> folders.add(ROOT.resolve(module.group(1)).resolve("src")));
    List<Path> sources = new ArrayList<>();
    for (Path folder : folders.stream().filter(Files::isDirectory).toList()) {
      try (Stream<Path> files = Files.walk(folder)) {
        files.filter(Files::isRegularFile).forEach(sources::add);
      }
    }
    return sources;
  }
}
