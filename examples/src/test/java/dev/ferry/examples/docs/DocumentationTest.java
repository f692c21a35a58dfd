package dev.ferry.examples.docs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.Capability;
import dev.ferry.examples.Backends;
import dev.ferry.examples.RankReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds the docs to the code. {@link Snippet} says how to write a block. */
class DocumentationTest {
  private static final Path ROOT = Path.of("..");
  private static final String GUIDE = "docs/guide.md";
  private static final String KERNELS = "docs/kernels.md";
  private static final String ARRAYS = "docs/arrays-in-and-out.md";
  private static final JavaCompiler COMPILER = ToolProvider.getSystemJavaCompiler();
  private static final StandardJavaFileManager FILES =
      COMPILER.getStandardFileManager(null, null, null);

  @TempDir Path folder;

  static List<Snippet> snippets() throws IOException {
    List<Snippet> snippets = new ArrayList<>();
    try (Stream<Path> files = Stream.concat(Files.list(ROOT), Files.list(ROOT.resolve("docs")))) {
      for (Path page : files.filter(file -> file.toString().endsWith(".md")).sorted().toList()) {
        String name = ROOT.relativize(page).toString().replace('\\', '/');
        snippets.addAll(Snippet.of(name, Files.readString(page)));
      }
    }
    return snippets;
  }

  @AfterAll
  static void closeFiles() throws IOException {
    FILES.close();
  }

  @ParameterizedTest
  @MethodSource("snippets")
  void compilesOrQuotesItsSource(Snippet snippet) throws IOException {
    if (snippet.from().isPresent()) {
      assertTrue(
          snippet.isQuotedFrom(ROOT.resolve(snippet.from().get())),
          snippet + " is not in " + snippet.from().get());
    } else {
      assertEquals(List.of(), compile(snippet, folder));
    }
  }

  /** Those that need nothing given are run, with their {@code assert} statements on. */
  @ParameterizedTest
  @FieldSource(Backends.ALL)
  void theSnippetsOfTheManualRun(String backend) throws Exception {
    Backends.first(backend, Capability.values());
    List<String> folders = new ArrayList<>();
    for (Snippet snippet : snippets()) {
      boolean standsAlone =
          snippet.from().isEmpty() && snippet.given().isEmpty() && !snippet.isWholeFile();
      if (standsAlone
          && List.of(GUIDE, KERNELS, ARRAYS, "docs/interchange.md", "README.md")
              .contains(snippet.page())) {
        Path classes = Files.createTempDirectory(folder, "line-" + snippet.line());
        assertEquals(List.of(), compile(snippet, classes));
        folders.add(classes.toString());
      }
    }
    assertFalse(folders.isEmpty(), "The guide has no snippet to run");
    String output =
        Backends.jvm(folder, backend + ":0")
            .options("-ea")
            .run(SnippetRun.class, folders.toArray(String[]::new))
            .success();
    assertFalse(output.contains("WARNING"), output);
  }

  /** Ferry answers a property that resembles none of its own with the list of them all. */
  @Test
  void theGuideListsExactlyTheSettingsThatAreRead() throws Exception {
    String output =
        Backends.jvm(folder, "cpu")
            .options("-Dferry.qqqqqqqqqqqq=1")
            .run(RankReport.class)
            .output();
    String read = output.substring(output.indexOf("The properties are:"));
    assertEquals(
        matches("(ferry(?:\\.\\w+)+)", read),
        matches("(?m)^\\| `(ferry\\.(?!tck)[^`]+)`", Files.readString(ROOT.resolve(GUIDE))));
  }

  @Test
  void aMistakeIsReportedAtItsLineInThePage() throws IOException {
    List<Snippet> snippets =
        Snippet.of(
            "page.md",
            """
            <!-- given: DeviceArray<Float> x; -->
            ```java
            import java.io.File;
            stream.fill(x, 1f);
            stream.fill(x, new File("one"));
            ```
            ```sh
            not Java
            ```
            <!-- from: pom.xml -->
            ```java
            </project>
            // ...
            <project
            ```
            """);
    assertEquals(2, snippets.size());
    List<String> errors = compile(snippets.getFirst(), folder);
    assertEquals(1, errors.size(), errors.toString());
    assertTrue(errors.getFirst().startsWith("page.md:5: "), errors.toString());
    assertFalse(snippets.getLast().isQuotedFrom(ROOT.resolve("pom.xml")));
  }

  private static List<String> matches(String regex, String text) {
    return Pattern.compile(regex).matcher(text).results().map(m -> m.group(1)).sorted().toList();
  }

  private static List<String> compile(Snippet snippet, Path classes) throws IOException {
    Path file = Files.writeString(classes.resolve(snippet.className() + ".java"), snippet.source());
    DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
    List<String> options = List.of("-proc:none", "-d", classes.toString());
    COMPILER
        .getTask(null, FILES, diagnostics, options, null, FILES.getJavaFileObjects(file))
        .call();
    return diagnostics.getDiagnostics().stream()
        .filter(problem -> problem.getKind() == Diagnostic.Kind.ERROR)
        .map(
            error ->
                "%s:%s: %s"
                    .formatted(
                        snippet.page(), error.getLineNumber(), error.getMessage(Locale.ROOT)))
        .toList();
  }
}
