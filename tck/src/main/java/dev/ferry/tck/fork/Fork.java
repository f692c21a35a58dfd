package dev.ferry.tck.fork;

import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Runs {@link Applicant} in a new JVM. */
public final class Fork {
  private Fork() {}

  /** Returns each line that it printed, on either stream. */
  public static List<String> run(
      Map<String, String> environment, List<String> options, String... requests)
      throws IOException, InterruptedException {
    return Jvm.fresh()
        .options("-Xlog:disable")
        .options(options.toArray(String[]::new))
        .variables(environment)
        .run(Applicant.class, requests)
        .output()
        .lines()
        .toList();
  }
}
