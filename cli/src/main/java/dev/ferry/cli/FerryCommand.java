package dev.ferry.cli;

import static java.util.Objects.requireNonNull;

import dev.ferry.Ferry;
import dev.ferry.benchmarks.BandwidthCommand;
import dev.ferry.benchmarks.BenchCommand;
import dev.ferry.cli.certify.CertifyCommand;
import dev.ferry.cli.devices.DevicesCommand;
import dev.ferry.cli.selftest.SelftestCommand;
import dev.ferry.cli.shell.BackendOption;
import dev.ferry.cli.shell.FileName;
import dev.ferry.cli.shell.LogLine;
import dev.ferry.cli.tck.TckCommand;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.HelpCommand;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ScopeType;

/** The entry point of the {@code ferry} command. */
@Command(
    name = "ferry",
    description = "Moves typed arrays between the JVM and accelerators.",
    footer = {
      "",
      "-D and -X options go to the JVM, as in -Dferry.backend=opencl:1 or",
      "-Dferry.memoryLimit=4G."
    },
    mixinStandardHelpOptions = true,
    versionProvider = FerryCommand.Version.class,
    scope = ScopeType.INHERIT,
    subcommands = {
      DevicesCommand.class,
      SelftestCommand.class,
      DemoCommand.class,
      TckCommand.class,
      BenchCommand.class,
      BandwidthCommand.class,
      CertifyCommand.class,
      HelpCommand.class
    })
public final class FerryCommand {
  private FerryCommand() {}

  /** Runs one subcommand and exits, even if a hung driver has left threads behind. */
  public static void main(String[] arguments) {
    LogLine.install();
    System.exit(commandLine().execute(arguments.length == 0 ? new String[] {"help"} : arguments));
  }

  static CommandLine commandLine() {
    Complaints complaints = new Complaints();
    CommandLine ferry = new CommandLine(new FerryCommand());
    // These work on one device. The other two have a --backend that lists several.
    for (String name : List.of("devices", "selftest", "demo", "bench", "bandwidth")) {
      requireNonNull(ferry.getSubcommands().get(name)).addMixin("backend", new BackendOption());
    }
    return ferry
        .registerConverter(Path.class, new FileName())
        .setExpandAtFiles(false)
        .setSubcommandsCaseInsensitive(true)
        .setOptionsCaseInsensitive(true)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setOverwrittenOptionsAllowed(true)
        .setExecutionStrategy(complaints)
        .setParameterExceptionHandler(complaints)
        .setExecutionExceptionHandler(complaints);
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"ferry " + Ferry.version() + " on Java " + Runtime.version()};
    }
  }
}
