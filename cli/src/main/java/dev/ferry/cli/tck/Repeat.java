package dev.ferry.cli.tck;

import dev.ferry.cli.report.TestResult;
import dev.ferry.cli.shell.Text;
import dev.ferry.tck.report.Request;
import dev.ferry.tck.report.Rule;
import dev.ferry.tck.report.Size;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The command that repeats a failure, with the parts of it that the kit cannot know. */
record Repeat(Request request, List<Path> classPath) {
  private static final String AS_THE_KIT_WRITES_IT = "./ferry tck";

  /** What the launcher adds by itself, and the selector, which {@code --backend} replaces. */
  private static final Pattern IMPLIED =
      Pattern.compile(
          "-D(ferry\\.backend|java\\.awt\\.headless|dev\\.ferry\\.cli\\.\\w+)=.*"
              + "|-XX:-UsePerfData|-Xlog:(disable|all=warning:stderr)");

  String command(Rule rule) {
    Size size = request.size();
    return Text.format(
        "%s --backend %s --rule %s --seed %d%s",
        start(),
        Text.quoted(request.selector()),
        rule.id(),
        request.seed(),
        size == Size.DEFAULT ? "" : " --" + size.name().toLowerCase(Locale.ROOT));
  }

  TestResult amend(TestResult result) {
    String message = result.message().replace(AS_THE_KIT_WRITES_IT, start());
    return new TestResult(
        result.rule(), result.test(), result.outcome(), message, result.seconds());
  }

  private String start() {
    List<String> words = new ArrayList<>();
    words.add(System.getenv().getOrDefault("FERRY_COMMAND", "./ferry"));
    words.addAll(jvmOptions());
    words.add("tck");
    if (!request.timeLimit().equals(Request.of(request.selector()).timeLimit())) {
      words.addAll(List.of("--time-limit", Long.toString(request.timeLimit().toSeconds())));
    }
    classPath.forEach(entry -> words.addAll(List.of("--classpath", entry.toString())));
    return words.stream().map(Text::quoted).collect(Collectors.joining(" "));
  }

  /**
   * Returns the -D and -X options that the user gave. Of those from the environment it keeps only
   * Ferry's, since reports are passed around and the others may hold a proxy's password.
   */
  private static List<String> jvmOptions() {
    String inherited =
        Stream.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")
            .map(variable -> " " + System.getenv().getOrDefault(variable, "") + " ")
            .collect(Collectors.joining())
            .replaceAll("[\"']", "")
            .replaceAll("\\s", " ");
    Stream<String> typed =
        ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
            .filter(option -> option.startsWith("-D") || option.startsWith("-X"))
            .filter(
                option ->
                    !option.startsWith("-Dferry.") && !inherited.contains(" " + option + " "));
    Stream<String> settings =
        System.getProperties().stringPropertyNames().stream()
            .filter(name -> name.startsWith("ferry."))
            .sorted()
            .map(name -> "-D" + name + "=" + System.getProperty(name));
    return Stream.concat(typed, settings).filter(IMPLIED.asMatchPredicate().negate()).toList();
  }
}
