package dev.ferry.cli.shell;

/** The command's exit codes. */
public final class Exit {
  /** Everything that was asked for ran and held. */
  public static final int OK = 0;

  /** A check did not hold, or a device failed. */
  public static final int FAILED = 1;

  /** The command could not run as asked. */
  public static final int BAD_INPUT = 2;

  private Exit() {}
}
