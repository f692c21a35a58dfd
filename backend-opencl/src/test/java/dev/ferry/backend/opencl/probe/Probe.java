package dev.ferry.backend.opencl.probe;

import dev.ferry.BackendInfo;
import dev.ferry.Ferry;
import java.util.List;
import java.util.stream.Stream;

/** Prints each different answer that two looks at the backend give. */
public final class Probe {
  private Probe() {}

  public static void main(String[] arguments) {
    String folder = System.getProperty("java.io.tmpdir");
    Stream.generate(Ferry::backends)
        .limit(2)
        .flatMap(List::stream)
        .map(Probe::answer)
        .distinct()
        .forEach(System.out::println);
    if (!folder.equals(System.getProperty("java.io.tmpdir"))) {
      throw new AssertionError("The temp folder has changed");
    }
  }

  private static String answer(BackendInfo backend) {
    return backend.name() + ": " + backend.unavailableReason().orElse("usable");
  }
}
