package dev.ferry.benchmarks.rows;

import dev.ferry.benchmarks.harness.Need;
import java.lang.module.ModuleFinder;
import java.util.List;

/** What a row asks for if it is timed with the Vector API. */
final class Vectors {
  private static final String MODULE = "jdk.incubator.vector";

  static final Need PRESENT =
      Need.that(
          _ -> ModuleFinder.ofSystem().find(MODULE).isPresent(), "needs a Java that has " + MODULE);
  static final List<String> JVM_OPTIONS = List.of("--add-modules=" + MODULE);

  private Vectors() {}
}
