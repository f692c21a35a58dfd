package dev.ferry.cli.shell;

import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** One line of stderr that is drawn again as work advances, and the option that turns it on. */
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
public final class ProgressBar {
  /** The property with which the launcher says that stderr is a terminal. */
  static final String TERMINAL = "dev.ferry.cli.terminal";

  private static final int CELLS = 30;
  private static final long NANOS_BETWEEN_DRAWINGS = 100_000_000;

  @Spec(Spec.Target.MIXEE)
  private CommandSpec command;

  @Option(
      names = "--progress",
      negatable = true,
      fallbackValue = "true",
      defaultValue = "${sys:" + TERMINAL + ":-false}",
      description = "Show a progress bar on stderr. The default on a terminal.")
  private boolean wanted;

  private long lastDrawn;
  private int width;

  /** Shows {@code label}, after a bar unless {@code total} is 0, which means unknown. */
  public void show(long done, long total, String label) {
    long now = System.nanoTime();
    if (!wanted || (width > 0 && done != total && now - lastDrawn < NANOS_BETWEEN_DRAWINGS)) {
      return;
    }
    lastDrawn = now;
    String line = label;
    if (total > 0) {
      double share = Math.min(1, (double) done / total);
      String bar = "#".repeat((int) (share * CELLS));
      line = Text.format("[%-" + CELLS + "s] %3d%% %s", bar, (int) (share * 100), label);
    }
    width = Math.max(width, line.length());
    command.commandLine().getErr().append("\r" + line + " ".repeat(width - line.length())).flush();
  }

  /** Wipes the line, so that other text can be printed. */
  public void clear() {
    if (width > 0) {
      command.commandLine().getErr().append("\r" + " ".repeat(width) + "\r").flush();
      width = 0;
    }
  }
}
