package dev.ferry.examples.docs;

import static dev.ferry.examples.docs.Page.ROOT;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The snippets in the Javadoc, each inside the code that its reader is left to imagine. */
final class JavadocSnippets {
  private static final List<String> MODULES =
      List.of(
          "api",
          "tck",
          "extensions/blas",
          "extensions/interchange",
          "extensions/mpi",
          "extensions/spark");

  /** By file, the test that its snippets quote, so that this module builds without Spark. */
  private static final Map<String, String> QUOTED =
      Map.of("FerrySpark.java", "extensions/spark/src/test/java/dev/ferry/spark/ColumnsTest.java");

  /** A snippet ends at a lone brace that ends a paragraph of the comment. */
  private static final Pattern TAG =
      Pattern.compile("(?s)\\{@snippet[^:]*:\\R(?<code>.*?)\\R *\\* }\\R *\\*(?:/|\\R)");

  /** Every snippet sees these, and so runs on cpu alone. */
  private static final String GIVEN = "long n = 4; float a = 2;";

  /** By file, the code around its snippets, which stand at {@code SNIPPET}. */
  private static final Map<String, String> SURROUNDINGS =
      Map.of(
          "Stream.java",
          """
          try (DeviceArray<Float> x = device.allocate(FLOAT32, n);
              DeviceArray<Float> y = device.allocate(FLOAT32, n)) {
            SNIPPET
          }
          """,
          "Loan.java",
          """
          interface Library { void read(long memory, long byteOffset, long length); }
          Library library = (memory, byteOffset, length) -> { assert memory != 0 && length == n; };
          try (DeviceArray<Float> x = device.allocate(FLOAT32, n)) { SNIPPET }
          """,
          "Recording.java",
          """
          try (DeviceArray<Double> u = device.allocate(FLOAT64, n);
              DeviceArray<Double> v = device.allocate(FLOAT64, n)) {
            stream.fill(u, 1.0);
            SNIPPET
            assert u.get(0) == 0;
          }
          """,
          "CDialect.java",
          """
          Kernel kernel = Kernel.builder("scale").scalar("a", FLOAT32).inOut("y", FLOAT32)
              .c("y[i] *= a;").build();
          SNIPPET
          assert source.contains("y[i] *= a;");
          """,
          "Blas.java",
          """
          import dev.ferry.blas.*;
          try (DeviceArray<Double> a = device.allocate(FLOAT64, 2, 3);
              DeviceArray<Double> b = device.allocate(FLOAT64, 4, 3);
              DeviceArray<Double> c = device.allocate(FLOAT64, 2, 4)) {
            stream.fill(a, 2.0);
            stream.fill(b, 5.0);
            SNIPPET
            assert c.get(1, 3) == 30;
          }
          """,
          "Exchange.java",
          """
          import dev.ferry.mpi.*;
          Mpi.run(world -> {
            int left = 0, right = 0;
            try (DeviceArray<Float> edge = device.allocate(FLOAT32, n);
                DeviceArray<Float> rim = device.allocate(FLOAT32, n);
                DeviceArray<Float> inside = device.allocate(FLOAT32, n)) {
              Body1 interior = i -> inside.set(i, 1f);
              stream.fill(edge, 7f);
              SNIPPET
              assert rim.get(3) == 7 && inside.get(3) == 1;
            }
          });
          """);

  private JavadocSnippets() {}

  static List<Snippet> all() throws IOException {
    List<Snippet> snippets = new ArrayList<>();
    for (String module : MODULES) {
      try (Stream<Path> files = Files.walk(ROOT.resolve(module).resolve("src/main/java"))) {
        for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
          String text = Files.readString(file);
          TAG.matcher(text).results().forEach(tag -> snippets.add(of(file, text, tag)));
        }
      }
    }
    return snippets;
  }

  private static Snippet of(Path file, String text, MatchResult tag) {
    String name = file.getFileName().toString();
    String around = SURROUNDINGS.getOrDefault(name, "SNIPPET");
    String code = tag.group("code").replaceAll("(?m)^ *\\* ?", "");
    return new Snippet(
        ROOT.relativize(file).toString(),
        text.substring(0, tag.start("code")).lines().count() + 1,
        GIVEN,
        Optional.ofNullable(QUOTED.get(name)),
        around.replace('\n', ' ').replace("SNIPPET", code + "\n"));
  }
}
