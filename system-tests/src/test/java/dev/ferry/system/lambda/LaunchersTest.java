package dev.ferry.system.lambda;

import static dev.ferry.system.lambda.Application.MAIN;
import static dev.ferry.system.lambda.Application.OUTPUT;
import static dev.ferry.system.lambda.Application.path;
import static dev.ferry.system.lambda.Application.run;
import static dev.ferry.tck.rig.Expectations.assertMentions;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.system.Run;
import dev.ferry.system.watch.Target;
import dev.ferry.tck.fork.Jvm;
import dev.ferry.tck.fork.Transcript;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Lambdas work however the JDK loads them, with no agent, flag or build step. */
class LaunchersTest {
  private @TempDir Path folder;

  @Test
  void jar() throws Exception {
    Path jar = folder.resolve("an application.jar");
    Javac.run("jar", "cf", jar.toString(), "-C", Application.compile(folder).toString(), "app");
    assertEquals(OUTPUT, run(Jvm.fresh().options("-cp", path(jar)), MAIN));
  }

  @Test
  void classesWithNoLineNumbers() throws Exception {
    Javac.compile(folder, Map.of("app/Main", Application.SOURCE), "-g:none", "-cp", path());
    assertEquals(OUTPUT, run(Jvm.fresh().options("-cp", path(folder)), MAIN));
  }

  @Test
  void sourceLauncher() throws Exception {
    Path source = Files.createDirectory(folder.resolve("app")).resolve("Main.java");
    Files.writeString(source, Application.SOURCE);
    assertEquals(OUTPUT, run(Jvm.fresh().options("-cp", path()), source.toString()));
  }

  /** JShell gives the new helper the old one's class, so the same lambda has new code to run. */
  @Test
  void jshellAlsoAfterAHelperIsRedefined() throws Exception {
    String script =
        """
        import dev.ferry.*;
        var device = Ferry.open("cpu");
        var x = device.allocate(DataType.INT64, 4);
        long scale = 10;
        long height(long i) { return i + 1; }
        record Pair(long a, long b) {}
        void show() {
          device.defaultStream().forEach(4, i -> x.set(i, scale * height(i)));
          System.out.println(x.get(3));
        }
        show();
        scale = 100;
        show();
        long height(long i) { return i + 2; }
        show();
        System.out.println(device.defaultStream().reduce(4, i -> new Pair(x.get(i), i),
            new Pair(0, 0), (p, q) -> new Pair(p.a() + q.a(), q.b())));
        x.close();
        device.close();
        /exit
        """;
    ProcessBuilder jshell =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "jshell").toString(),
            "-J-XX:TieredStopAtLevel=1",
            "-J-Djava.util.prefs.userRoot=" + folder,
            "-R-XX:TieredStopAtLevel=1",
            "-R--enable-native-access=ALL-UNNAMED",
            "--execution=jdi:hostname(127.0.0.1),timeout(120000)",
            "--class-path=" + path(),
            Files.writeString(folder.resolve("script.jsh"), script).toString());
    Transcript session = Transcript.of(jshell);
    assertEquals(
        List.of("40", "400", "500", "Pair[a=1400, b=3]"), session.lines(), session.errors());
  }

  @Test
  void namedModuleThatOpensNothing() throws Exception {
    String secretive =
        """
        package app;

        import dev.ferry.*;

        public class Secretive {
          private long factor = 3;

          void main() {
            try (Device device = Ferry.open("cpu")) {
              System.out.println(device.defaultStream().sum(4, i -> i * factor));
            } catch (IllegalArgumentException e) {
              System.out.println(e.getMessage());
            }
          }
        }
        """;
    Javac.compile(
        folder,
        Map.of(
            "module-info",
            "module app { requires dev.ferry; }",
            "app/Main",
            Application.SOURCE,
            "app/Secretive",
            secretive),
        "--module-path",
        path());
    assertEquals(OUTPUT, run(modular(), "--module=app/" + MAIN));
    assertMentions(
        run(modular(), "--module=app/app.Secretive"), "Secretive.java:10", "factor", "local");
  }

  private Jvm modular() {
    return Jvm.fresh().classPath(List::clear).options("--module-path", path(folder));
  }

  @Test
  void dumpHoldsTheIrAndCWithTheJavaLines() throws Exception {
    Run.needs(Target.OPENCL);
    Path classes = Application.compile(folder);
    Path dump = folder.resolve("not yet there");
    Jvm jvm = Jvm.fresh().classPath(entries -> entries.add(classes.toString()));
    assertEquals(OUTPUT, run(jvm.options("-Dferry.dump=" + dump), MAIN, "opencl"));
    // The lambda is on line 13, and the helper that it calls on line 23.
    assertMentions(dumped(dump, ".ir"), "Main.java:13", "multiply");
    assertMentions(dumped(dump, ".c"), "Main.java:13", "Main.java:23");
  }

  private static String dumped(Path dump, String suffix) throws Exception {
    StringBuilder text = new StringBuilder();
    try (Stream<Path> files = Files.list(dump)) {
      for (Path file : files.filter(file -> file.toString().endsWith(suffix)).toList()) {
        text.append(Files.readString(file));
      }
    }
    return text.toString();
  }
}
