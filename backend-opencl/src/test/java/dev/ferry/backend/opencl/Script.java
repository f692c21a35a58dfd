package dev.ferry.backend.opencl;

import dev.ferry.tck.fork.Jvm;
import dev.ferry.tck.fork.Transcript;
import dev.ferry.tck.runner.Required;
import java.io.IOException;
import java.util.Map;

/** Runs programs under {@code scripts/with-opencl}. */
final class Script {
  private Script() {}

  /** Runs {@code main}. The test is skipped if the runtime is absent, unless OpenCL is required. */
  static Transcript run(
      String runtime, Map<String, String> environment, Class<?> main, String... arguments)
      throws IOException, InterruptedException {
    Transcript transcript =
        Jvm.fresh()
            .under("../scripts/with-opencl", runtime)
            .options("-XX:+SuppressFatalErrorMessage", "-XX:-CreateCoredumpOnCrash")
            .variables(environment)
            .run(main, arguments);
    return transcript.output().contains(" with: apt-get install")
        ? Required.failOrSkip(OpenClBackend.NAME, transcript.output())
        : transcript;
  }
}
