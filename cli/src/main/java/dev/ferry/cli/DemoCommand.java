package dev.ferry.cli;

import dev.ferry.Ferry;
import dev.ferry.cli.shell.Count;
import dev.ferry.cli.shell.Exit;
import dev.ferry.cli.shell.Text;
import dev.ferry.examples.HeatDiffusion;
import dev.ferry.mpi.Mpi;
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
    int width = toInt("--size", size);
    int count = toInt("--steps", steps);
    // Inside a job, an exception aborts every rank with a stack trace.
    HeatDiffusion.check(width, count);
    var _ = Ferry.select();
    Mpi.run(
        world ->
            HeatDiffusion.run(world, width, count, folder)
                .ifPresent(result -> print(result, world.size())));
    return Exit.OK;
  }

  private void print(HeatDiffusion.Result result, int ranks) {
    String report = result.report() + (ranks > 1 ? "Ranks    " + ranks : "");
    command.commandLine().getOut().println(Text.printable(report.stripTrailing()));
  }

  private static int toInt(String option, long value) {
    if (value > Integer.MAX_VALUE) {
      throw new IllegalArgumentException(
          Text.format("%s is %,d, which is above %,d.", option, value, Integer.MAX_VALUE));
    }
    return (int) value;
  }
}
