package dev.ferry.cli;

import dev.ferry.cli.shell.Count;
import dev.ferry.cli.shell.Exit;
import dev.ferry.cli.shell.Text;
import dev.ferry.examples.HeatDiffusion;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code ferry demo}. */
@Command(name = "demo", description = "Simulate heat diffusion; write a picture and a trace.")
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class DemoCommand implements Callable<Integer> {
  @Spec private CommandSpec command;

  @Option(
      names = "--size",
      paramLabel = "N",
      converter = Count.class,
      description = "Cells along each side. Default: ${DEFAULT-VALUE}.")
  private long size = HeatDiffusion.DEFAULT_SIZE;

  @Option(
      names = "--steps",
      paramLabel = "N",
      converter = Count.class,
      description = "Time steps. Default: ${DEFAULT-VALUE}.")
  private long steps = HeatDiffusion.DEFAULT_STEPS;

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "Where the files go. Default: ${DEFAULT-VALUE}.")
  private Path folder = Path.of("ferry-demo");

  @Override
  public Integer call() throws IOException {
    String report =
        HeatDiffusion.run(toInt("--size", size), toInt("--steps", steps), folder).report();
    command.commandLine().getOut().println(Text.printable(report.stripTrailing()));
    return Exit.OK;
  }

  private static int toInt(String option, long value) {
    if (value > Integer.MAX_VALUE) {
      throw new IllegalArgumentException(
          Text.format("%s is %,d, which is above %,d.", option, value, Integer.MAX_VALUE));
    }
    return (int) value;
  }
}
