package dev.ferry.cli.shell;

import java.util.Optional;
import picocli.CommandLine.Option;

/** {@code --backend}, which is another way to write {@code -Dferry.backend}. */
public final class BackendOption {
  private static final String PROPERTY = "ferry.backend";

  @Option(
      names = "--backend",
      paramLabel = "SELECTOR",
      description = "The device, as -Dferry.backend takes it: gpu, opencl:1 or cuda,cpu.")
  void select(String selector) {
    System.setProperty(PROPERTY, selector);
  }

  /** Returns the selector that {@code Ferry.open()} would use, unless there is none. */
  public static Optional<String> selector() {
    return Optional.ofNullable(System.getProperty(PROPERTY))
        .filter(text -> !text.isBlank())
        .or(() -> Optional.ofNullable(System.getenv("FERRY_BACKEND")))
        .filter(text -> !text.isBlank());
  }
}
