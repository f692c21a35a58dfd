package dev.ferry.tck.rules;

import dev.ferry.Capability;
import dev.ferry.tck.lambda.Trial;
import dev.ferry.tck.rig.Rig;
import java.util.function.Consumer;

/** What the suites for kernels in Java share. */
final class Lambdas {
  private Lambdas() {}

  /** Checks that {@code steps} give on the device what they give in plain Java. */
  static void assertAsInPlainJava(Rig rig, Consumer<Trial> steps) {
    unlessRefused(rig, () -> Trial.compare(rig.device(), rig.seed(), steps));
  }

  /** Runs {@code test}, which is not applicable if a refusal names what the device lacks. */
  static void unlessRefused(Rig rig, Runnable test) {
    try {
      test.run();
    } catch (UnsupportedOperationException e) {
      for (Capability capability : Capability.values()) {
        if (String.valueOf(e.getMessage()).contains(capability.name())) {
          rig.require(capability);
        }
      }
      throw e;
    }
  }

  /** Returns {@code count}, or less if arrays of {@code itemBytes} an item would not fit. */
  static int items(Rig rig, int count, int itemBytes) {
    return rig.fit(count * itemBytes) / itemBytes;
  }
}
