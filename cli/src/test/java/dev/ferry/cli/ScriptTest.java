package dev.ferry.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The real scripts in a miniature clone, with a Maven that counts and a Java that echoes. */
@EnabledOnOs(OS.LINUX)
class ScriptTest {
  @TempDir Path scratch;
  private Path clone;

  @BeforeEach
  void makeClone() throws IOException {
    clone = scratch.resolve("a clone");
    Files.createDirectories(clone.resolve("cli/src/main/sh"));
    Files.createDirectories(clone.resolve("docs"));
    Files.createDirectories(clone.resolve("extensions/interchange/src/main"));
    for (String file :
        List.of(
            "ferry",
            "pom.xml",
            "docs/specification.md",
            "cli/pom.xml",
            "extensions/interchange/pom.xml",
            "cli/src/main/sh/ferry",
            "cli/src/main/sh/build.sh")) {
      Files.copy(Path.of("..", file), clone.resolve(file), StandardCopyOption.COPY_ATTRIBUTES);
    }
    Files.createSymbolicLink(scratch.resolve("link"), clone.resolve("ferry"));
    program("jdk/bin/javac", "");
    program("jdk/bin/java", "printf '[%s]' \"$@\"; echo \" in $PWD: $(cat)\"");
    Files.writeString(scratch.resolve("jdk/release"), "JAVA_VERSION=\"25.0.1\"\n");
    program(
        "tools/mvn",
        "cat; echo noise; echo built >> ../builds; sleep 0.3\n"
            + "mkdir -p cli/target/lib; touch cli/target/ferry-cli.jar");
  }

  @Test
  void buildsQuietlyAndPassesEverythingOn() throws Exception {
    Run run =
        ferry("-Da=b c", "selftest", "--file", "my file", "-Xmx1g", "-D", "e=f")
            .exits(0)
            .complains("building");
    assertTrue(run.out().startsWith("[--enable-native-access"), run::toString);
    run.prints("[-Da=b c][-Xmx1g][-De=f][-cp]");
    run.prints("FerryCommand][selftest][--file][my file] in " + scratch.toRealPath() + ": input");
  }

  @Test
  void buildsAgainOnlyWhenASourceIsNewer() throws Exception {
    ferry().exits(0);
    assertEquals("", ferry().exits(0).err());
    int builds = 1;
    for (String folder : List.of("cli/src/main/sh", "extensions/interchange/src/main")) {
      Files.setLastModifiedTime(
          clone.resolve(folder), FileTime.from(Instant.now().plusSeconds(60)));
      ferry().exits(0);
      assertEquals(++builds, builds());
      Files.setLastModifiedTime(clone.resolve(folder), FileTime.from(Instant.EPOCH));
    }
  }

  @Test
  void ofSeveralStartedTogetherOneBuilds() throws Exception {
    try (ExecutorService ranks = Executors.newVirtualThreadPerTaskExecutor()) {
      Callable<Run> rank = this::ferry;
      for (Future<Run> run : ranks.invokeAll(Collections.nCopies(6, rank))) {
        run.get().exits(0).prints("FerryCommand");
      }
    }
    assertEquals(1, builds());
  }

  @Test
  void aFailedBuildRunsNothingAndIsTriedAgain() throws Exception {
    program("tools/mvn", "cat; echo built >> ../builds; echo '[ERROR] no such symbol'; exit 1");
    for (int attempt = 1; attempt <= 2; attempt++) {
      Run run = ferry().exits(2);
      assertTrue(run.out().isEmpty() && run.err().contains("no such symbol"), run::toString);
      assertEquals(attempt, builds());
    }
  }

  @Test
  void saysHowToGetAJdk() throws Exception {
    Files.writeString(scratch.resolve("jdk/release"), "JAVA_VERSION=\"17.0.15\"\n");
    ferry().exits(2).complains("No JDK 25 was found");
  }

  @Test
  void looksPastAnOldJavaHome() throws Exception {
    Files.writeString(
        program("old/bin/javac", "").resolveSibling("../release"), "JAVA_VERSION=\"1.8.0\"");
    ProcessBuilder script = script();
    script.environment().remove("FERRY_JAVA_HOME");
    script.environment().put("JAVA_HOME", scratch.resolve("old").toString());
    script.environment().merge("PATH", scratch + "/jdk/bin:", (path, jdk) -> jdk + path);
    Run.process(script).exits(0).prints("FerryCommand");
  }

  private Run ferry(String... arguments) throws IOException, InterruptedException {
    ProcessBuilder script = script(arguments);
    script.redirectInput(
        Files.writeString(Files.createTempFile(scratch, "in", ""), "input").toFile());
    return Run.process(script);
  }

  private ProcessBuilder script(String... arguments) {
    List<String> command = new ArrayList<>(List.of("./link"));
    command.addAll(List.of(arguments));
    ProcessBuilder script = new ProcessBuilder(command).directory(scratch.toFile());
    script.environment().put("FERRY_JAVA_HOME", "jdk");
    script.environment().merge("PATH", scratch + "/tools:", (path, tools) -> tools + path);
    return script;
  }

  private Path program(String name, String body) throws IOException {
    Path file = scratch.resolve(name);
    Files.createDirectories(file.getParent());
    Files.writeString(file, "#!/bin/sh\n" + body + "\n");
    return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x"));
  }

  private int builds() throws IOException {
    return Files.readAllLines(scratch.resolve("builds")).size();
  }
}
