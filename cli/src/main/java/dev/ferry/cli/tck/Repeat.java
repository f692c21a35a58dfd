package dev.ferry.cli.tck;

import dev.ferry.cli.report.TestResult;
import dev.ferry.cli.shell.Text;
import dev.ferry.tck.report.Request;
import dev.ferry.tck.report.Rule;
import dev.ferry.tck.report.Size;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** The command that repeats a failure, with the parts of it that the kit cannot know. */
record Repeat(Request request, List<Path> classPath) {
  private static final String AS_THE_KIT_WRITES_IT = "./ferry tck";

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
    System.getProperties().stringPropertyNames().stream()
        .filter(name -> name.startsWith("ferry.") && !name.equals("ferry.backend"))
        .sorted()
        .forEach(name -> words.add("-D" + name + "=" + System.getProperty(name)));
    words.add("tck");
    if (!request.timeLimit().equals(Request.of(request.selector()).timeLimit())) {
      words.addAll(List.of("--time-limit", Long.toString(request.timeLimit().toSeconds())));
    }
    classPath.forEach(entry -> words.addAll(List.of("--classpath", entry.toString())));
    return words.stream().map(Text::quoted).collect(Collectors.joining(" "));
  }
}
