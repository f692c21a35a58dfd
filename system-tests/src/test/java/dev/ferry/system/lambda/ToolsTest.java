package dev.ferry.system.lambda;

import static dev.ferry.system.lambda.Application.MAIN;
import static dev.ferry.system.lambda.Application.OUTPUT;
import static dev.ferry.system.lambda.Application.path;
import static dev.ferry.system.lambda.Application.run;
import static dev.ferry.tck.rig.Expectations.assertMentions;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferry.system.Run;
import dev.ferry.tck.fork.Jvm;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Lambdas work when other people's tools compile, rewrite or load them. */
class ToolsTest {
  /** The thorough profile of the POM copies the tools here. */
  private static final Path TOOLS = Path.of("target", "tools").toAbsolutePath();

  private @TempDir Path folder;

  @BeforeEach
  void needsTheTools() {
    assumeTrue(Run.THOROUGH, "It downloads and runs large tools. Add -Dferry.tck.thorough=true.");
  }

  private static Path tool(String name) {
    return TOOLS.resolve(name + ".jar");
  }

  private static Jvm withTools() {
    return Jvm.fresh().options("-cp", TOOLS.resolve("*").toString());
  }

  @Test
  void springBootJar() throws Exception {
    Path root = folder.resolve("root");
    Path libraries = Files.createDirectories(root.resolve("BOOT-INF/lib"));
    Application.compile(libraries.getParent());
    for (Path library : Application.LIBRARIES) {
      Path nested = libraries.resolve(Application.LIBRARIES.indexOf(library) + ".jar");
      if (Files.isDirectory(library)) {
        Javac.run("jar", "cf", nested.toString(), "-C", library.toString(), ".");
      } else {
        Files.copy(library, nested);
      }
    }
    try (FileSystem loader = FileSystems.newFileSystem(tool("spring-boot-loader"));
        Stream<Path> files = Files.walk(loader.getPath("org"))) {
      for (Path file : files.toList()) {
        Files.copy(file, root.resolve(file.toString()));
      }
    }
    Path manifest =
        Files.writeString(
            folder.resolve("manifest"),
            "Main-Class: org.springframework.boot.loader.launch.JarLauncher\nStart-Class: %s\n"
                .formatted(MAIN));
    String jar = folder.resolve("boot.jar").toString();
    Javac.run("jar", "c0fm", jar, manifest.toString(), "-C", root.toString(), ".");
    assertEquals(OUTPUT, run(Jvm.fresh(), "-jar", jar));
  }

  @Test
  void jacocoAgent() throws Exception {
    Path record = folder.resolve("coverage.exec");
    String agent = "-javaagent:" + tool("org.jacoco.agent") + "=destfile=" + record;
    assertEquals(
        OUTPUT, run(Jvm.fresh().options(agent, "-cp", path(Application.compile(folder))), MAIN));
    assertMentions(Files.readString(record, ISO_8859_1), "app/Main");
  }

  /** The class files themselves then hold the probes. */
  @Test
  void jacocoOffline() throws Exception {
    Path classes = Application.compile(folder);
    Path probed = folder.resolve("probed");
    Path record = folder.resolve("coverage.exec");
    String command = tool("org.jacoco.cli").toString();
    run(Jvm.fresh(), "-jar", command, "instrument", classes + "", "--dest", probed + "");
    Jvm jvm =
        Jvm.fresh()
            .options("-Djacoco-agent.destfile=" + record)
            .options("-cp", path(probed, tool("org.jacoco.agent")));
    assertEquals(OUTPUT, run(jvm, MAIN));
    assertMentions(Files.readString(record, ISO_8859_1), "app/Main");
  }

  @Test
  void kotlin() throws Exception {
    String source =
        """
        import dev.ferry.*

        @JvmRecord data class Best(val value: Float, val at: Long)

        fun height(i: Long): Float {
          var height = 0f
          for (k in 0 until i) height += 1
          return when { i < 7 -> height + 3; else -> height }
        }

        fun main() = Ferry.open("cpu").use { device ->
          device.allocate(DataType.FLOAT32, 8).use { x ->
            val stream = device.defaultStream()
            val scale = device.info().backend().length.toFloat()
            stream.forEach(8) { i -> x[i] = scale * height(i) }
            val best = stream.reduce(8, { i -> Best(x[i], i) }, Best(0f, -1)) { p, q ->
              if (q.value > p.value) q else p
            }
            val sum = stream.sum(8) { i -> x[i] }.doubleValue()
            println("Best[value=${best.value}, at=${best.at}] $sum")
          }
        }
        """;
    Path library = tool("kotlin-stdlib");
    run(
        withTools(),
        "org.jetbrains.kotlin.cli.jvm.K2JVMCompiler",
        "-no-stdlib",
        "-no-reflect",
        "-Xdisable-default-scripting-plugin",
        "-jvm-target=21",
        "-cp",
        path(library),
        "-d",
        folder.toString(),
        Files.writeString(folder.resolve("Main.kt"), source).toString());
    assertEquals(OUTPUT, run(Jvm.fresh().options("-cp", path(folder, library)), "MainKt"));
  }

  @Test
  void scala() throws Exception {
    String source =
        """
        import dev.ferry._

        object Main {
          def height(i: Long): Float = {
            var height = 0f
            while (height < i) height += 1
            if (i < 7) height + 3 else height
          }

          def main(arguments: Array[String]): Unit = {
            val device = Ferry.open("cpu")
            val x = device.allocate(DataType.FLOAT32, 8)
            val stream = device.defaultStream()
            val scale = device.info().backend().length.toFloat
            stream.forEach(8, (i: Long) => x.set(i, scale * height(i)))
            val best = stream.reduce[Float](8, (i: Long) => x.get(i).floatValue, 0f,
              (p: Float, q: Float) => math.max(p, q))
            val sum = stream.sum(8, ((i: Long) => x.get(i)): Term1[java.lang.Float]).doubleValue()
            println(s"$best $sum")
            x.close()
            device.close()
          }
        }
        """;
    Path library = tool("scala-library");
    run(
        withTools(),
        "scala.tools.nsc.Main",
        "-cp",
        path(library),
        "-d",
        folder.toString(),
        Files.writeString(folder.resolve("Main.scala"), source).toString());
    assertEquals("27.0 147.0", run(Jvm.fresh().options("-cp", path(folder, library)), "Main"));
  }
}
