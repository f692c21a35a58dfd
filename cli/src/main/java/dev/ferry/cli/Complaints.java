package dev.ferry.cli;

import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import dev.ferry.BackendInfo;
import dev.ferry.BackendUnavailableException;
import dev.ferry.DeviceException;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.Ferry;
import dev.ferry.cli.shell.Exit;
import dev.ferry.cli.shell.Text;
import dev.ferry.mpi.MpiException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.IExecutionExceptionHandler;
import picocli.CommandLine.IExecutionStrategy;
import picocli.CommandLine.IParameterExceptionHandler;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/** Turns bad input into one line and an exit code. Only a bug keeps its stack trace. */
final class Complaints
    implements IParameterExceptionHandler, IExecutionExceptionHandler, IExecutionStrategy {
  /** Runs the subcommand. Picocli hands no error to an exception handler. */
  @Override
  public int execute(ParseResult parsed) {
    try {
      return new CommandLine.RunLast().execute(parsed);
    } catch (OutOfMemoryError e) {
      return complain(
          parsed.commandSpec().commandLine(),
          "The JVM is out of memory (%s). Its heap may grow to %s; -Xmx raises that."
              .formatted(e.getMessage(), Text.byteSize(Runtime.getRuntime().maxMemory())),
          Exit.BAD_INPUT);
    }
  }

  @Override
  public int handleParseException(ParameterException problem, String[] arguments) {
    CommandLine command = problem.getCommandLine();
    String fault = CharMatcher.is('.').trimTrailingFrom(String.valueOf(problem.getMessage()));
    String advice = "See '" + command.getCommandSpec().qualifiedName() + " --help'.";
    if (problem instanceof UnmatchedArgumentException unmatched
        && !unmatched.getUnmatched().isEmpty()) {
      String word = unmatched.getUnmatched().getFirst();
      boolean isCommand = command.getParent() == null && !unmatched.isUnknownOption();
      fault =
          isCommand
              ? "There is no command '" + word + "'"
              : "'" + command.getCommandSpec().qualifiedName() + "' does not take '" + word + "'";
      advice =
          unmatched.getSuggestions().stream()
              // Picocli suggests whatever shares two letters with the word.
              .filter(name -> name.regionMatches(true, 0, word, 0, isCommand ? 1 : 3))
              .findFirst()
              .map(name -> "Did you mean " + name + "?")
              .orElse(advice);
      if (isBackend(word)) {
        advice = "Backends follow --backend, and a list needs commas: --backend cuda,cpu.";
      }
    }
    return complain(command, fault + ". " + advice, Exit.BAD_INPUT);
  }

  @Override
  public int handleExecutionException(Exception problem, CommandLine command, ParseResult parsed)
      throws Exception {
    String message = String.valueOf(problem.getMessage());
    return switch (problem) {
      case IllegalArgumentException _,
          UnsupportedOperationException _,
          BackendUnavailableException _,
          MpiException _,
          DeviceOutOfMemoryException _ ->
          complain(command, message, Exit.BAD_INPUT);
      case IOException e -> complain(command, Text.describe(e), Exit.BAD_INPUT);
      case UncheckedIOException e ->
          complain(command, Text.describe(requireNonNull(e.getCause())), Exit.BAD_INPUT);
      case DeviceException _ -> complain(command, message, Exit.FAILED);
      default -> throw problem;
    };
  }

  private static boolean isBackend(String word) {
    return Stream.concat(Stream.of("gpu"), Ferry.backends().stream().map(BackendInfo::name))
        .anyMatch(word.replaceFirst("[:,].*", "")::equalsIgnoreCase);
  }

  private static int complain(CommandLine command, String message, int exitCode) {
    command.getErr().println("ferry: " + Text.oneLine(message));
    return exitCode;
  }
}
