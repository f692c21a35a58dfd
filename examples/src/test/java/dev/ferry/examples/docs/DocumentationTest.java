package dev.ferry.examples.docs;

import static dev.ferry.examples.docs.Page.ROOT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.Capability;
import dev.ferry.Ferry;
import dev.ferry.examples.Backends;
import dev.ferry.examples.RankReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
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

/** Holds the docs and the Javadoc to the code. {@link Snippet} says how to write a block. */
class DocumentationTest {
  private static final JavaCompiler COMPILER = ToolProvider.getSystemJavaCompiler();
  private static final StandardJavaFileManager FILES =
      COMPILER.getStandardFileManager(null, null, null);

  @TempDir static Path compiled;
  @TempDir Path folder;

  static List<Snippet> snippets() throws IOException {
    List<Snippet> snippets = new ArrayList<>();
    for (Page page : Page.all()) {
      snippets.addAll(Snippet.of(page.name(), page.text()));
    }
    snippets.addAll(JavadocSnippets.all());
    return snippets;
  }

  @AfterAll
  static void closeFiles() throws IOException {
    FILES.close();
  }

  /** The classes of each snippet that is not a quotation, compiled when first needed. */
  private static Path classesOf(Snippet snippet) throws IOException {
    Path classes = compiled.resolve(snippet.toString().replaceAll("\\W", "-"));
    if (!Files.exists(classes.resolve(snippet.className() + ".class"))) {
      assertEquals(List.of(), compile(snippet, Files.createDirectories(classes)));
    }
    return classes;
  }

  @ParameterizedTest
  @MethodSource("snippets")
  void compilesOrQuotesItsSource(Snippet snippet) throws IOException {
    if (snippet.from().isPresent()) {
      assertTrue(
          snippet.isQuotedFrom(ROOT.resolve(snippet.from().get())),
          snippet + " is not in " + snippet.from().get());
    } else {
      classesOf(snippet);
    }
  }

  /**
   * Snippets run with their {@code assert} statements on. What a page gives one may be an address
   * on the host, so such a snippet runs on cpu alone. A quotation is run by its own file's test.
   */
  @ParameterizedTest
  @FieldSource(Backends.ALL)
  void theSnippetsOfTheManualRun(String backend) throws Exception {
    Backends.first(backend, Capability.values());
    List<String> folders = new ArrayList<>();
    for (Snippet snippet : snippets()) {
      if (snippet.from().isEmpty() && (snippet.given().isEmpty() || backend.equals("cpu"))) {
        folders.add(classesOf(snippet).toString());
      }
    }
    assertFalse(folders.isEmpty(), "The manual has no snippet to run");
    String output =
        Backends.jvm(folder, backend + ":0")
            .options("-ea")
            .run(SnippetRun.class, folders.toArray(String[]::new))
            .success();
    assertFalse(output.contains("WARNING"), output);
    List<String> promised = matches("IO\\.println.*// (\\S+)", readme());
    assertFalse(promised.isEmpty(), "The README's program does not say what it prints");
    assertTrue(output.lines().toList().containsAll(promised), output);
  }

  @Test
  void theReadmeGivesMavenAndGradleThisVersion() throws IOException {
    assertEquals(
        List.of(Ferry.version(), Ferry.version()),
        matches("ferry-bom(?::|</artifactId><version>)([^<\"]+)", readme()));
  }

  /** Ferry answers a property that resembles none of its own with the list of them all. */
  @Test
  void theManualListsExactlyTheSettingsThatAreRead() throws Exception {
    String output =
        Backends.jvm(folder, "cpu")
            .options("-Dferry.qqqqqqqqqqqq=1")
            .run(RankReport.class)
            .output();
    String read = output.substring(output.indexOf("The properties are:"));
    assertEquals(
        matches("(ferry(?:\\.\\w+)+)", read),
        matches(
            "(?m)^\\| `(ferry\\.(?!tck|blas|mpi)[^`]+)`",
            Files.readString(ROOT.resolve("docs/settings.md"))));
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

  private static String readme() throws IOException {
    return Files.readString(ROOT.resolve("README.md"));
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
