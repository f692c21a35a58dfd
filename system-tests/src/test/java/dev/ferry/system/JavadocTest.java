package dev.ferry.system;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.system.PublicJavadoc.Comment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The Javadoc is the contract: it links to the rules that it cites, and says what waits. */
class JavadocTest {
  private static final Path ROOT = Path.of("..");
  private static final List<Path> CALLED_BY_USERS =
      List.of(
          folder("api", ""),
          folder("extensions/blas", "blas"),
          folder("extensions/interchange", "interchange"),
          folder("extensions/mpi", "mpi"),
          folder("extensions/spark", "spark"));
  private static final List<Path> IMPLEMENTED_BY_USERS =
      List.of(folder("api", "spi"), folder("extensions/blas", "blas/spi"), folder("tck", "tck"));

  /** The types for which one sentence on the type is not enough. */
  private static final Pattern MAIN_TYPE =
      Pattern.compile(
          "Ferry|Device|Stream|Event|Recording|Loan|NativeScope|Profile|\\w+Array"
              + "|Blas|Npy|Npz|Safetensors|DlPack|Mpi|World|Exchange|FerrySpark");

  private static final Pattern WAITING = Pattern.compile("\\b[Ww]ait(s|ing)?\\b");
  private static final Pattern RULE = Pattern.compile("\\b(?!UTF|SHA)[A-Z]{3,}-\\d+\\b");
  private static final Pattern LINK =
      Pattern.compile("\\{@link dev\\.ferry\\.spec\\.Rules#([A-Z]+)_(\\d+) (\\1-\\2)}");

  @Test
  void everyRuleThatIsCitedIsALink() throws IOException {
    List<Path> folders =
        Stream.concat(CALLED_BY_USERS.stream(), IMPLEMENTED_BY_USERS.stream()).toList();
    assertEquals(
        List.of(),
        unlinked(PublicJavadoc.of(folders)),
        "Cite a rule of the specification as {@link dev.ferry.spec.Rules#COPY_1 COPY-1}");
  }

  @Test
  void everyMethodSaysWhetherItWaits() throws IOException {
    assertEquals(
        List.of(),
        silent(PublicJavadoc.of(CALLED_BY_USERS)),
        "Say whether these wait. A type that only holds values may say \"No method waits.\"");
  }

  @Test
  void theChecksFindWhatIsMissing(@TempDir Path folder) throws IOException {
    Files.writeString(
        folder.resolve("Stream.java"),
        """
        package p;
        /** No method waits (COPY-1). */
        public interface Stream {
          /** It does not wait ({@link dev.ferry.spec.Rules#COPY_1 COPY-1}). */
          void good();
          /** See {@link #waitFor} and {@link dev.ferry.spec.Rules#COPY_1 COPY-2}. */
          void mislabelled();
          /** It waits ({@link dev.ferry.spec.Rules#COPY_99 COPY-99}). */
          void unknown();
          void bare();
          /** COPY-1 */
          private void hidden() {}
          /** No method waits. */
          interface Value { int get(); }
          interface Other { int get(); }
        }
        """);
    List<Comment> comments = PublicJavadoc.of(List.of(folder));
    assertEquals(List.of("Stream", "Stream.mislabelled", "Stream.unknown"), unlinked(comments));
    assertEquals(
        List.of("Stream.mislabelled", "Stream.bare", "Stream.Other.get"), silent(comments));
  }

  private static List<String> unlinked(List<Comment> comments) throws IOException {
    Set<String> rules =
        RULE.matcher(Files.readString(ROOT.resolve("docs/specification.md")))
            .results()
            .map(rule -> rule.group())
            .collect(Collectors.toSet());
    return comments.stream()
        .filter(comment -> RULE.matcher(withoutLinksTo(rules, comment.text())).find())
        .map(Comment::name)
        .toList();
  }

  /** An example of a property's value may name a rule as code. */
  private static String withoutLinksTo(Set<String> rules, String text) {
    return LINK.matcher(text.replaceAll("\\{@code [^}]*}", ""))
        .replaceAll(link -> rules.contains(link.group(3)) ? "" : "$0");
  }

  private static List<String> silent(List<Comment> comments) {
    return comments.stream()
        .filter(Comment::isOnMethod)
        .filter(method -> !(method.text().isEmpty() && method.isAnnotated("Override")))
        .filter(method -> !method.owner().isAnnotated("FunctionalInterface"))
        .filter(method -> !speaksForItsMethods(method.owner()))
        .filter(method -> !WAITING.matcher(method.text()).find())
        .map(Comment::name)
        .toList();
  }

  private static boolean speaksForItsMethods(Comment type) {
    if (type.owner() == null || MAIN_TYPE.matcher(type.name()).matches()) {
      return false;
    }
    return type.text().contains("No method waits") || speaksForItsMethods(type.owner());
  }

  private static Path folder(String module, String subpackage) {
    return ROOT.resolve(module).resolve("src/main/java/dev/ferry").resolve(subpackage);
  }
}
