package dev.ferry.benchmarks.raw;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Suppliers;
import com.google.common.io.Resources;
import com.google.common.primitives.Longs;
import dev.ferry.benchmarks.harness.Contender;
import dev.ferry.benchmarks.harness.Need;
import dev.ferry.benchmarks.harness.Rig;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * NumPy, in a Python process that takes turns with Ferry on the same data. Asking for work costs
 * tens of microseconds, against tens of milliseconds for doing it.
 */
public final class RawNumPy {
  /** The system's own Python has the distribution's NumPy, when another is first on the path. */
  private static final Supplier<Optional<String>> PYTHON =
      Suppliers.memoize(
          () -> Stream.of("python3", "/usr/bin/python3").filter(RawNumPy::hasNumPy).findFirst());

  /** The need for a Python with NumPy. */
  public static final Need INSTALLED =
      Need.that(
          device -> PYTHON.get().isPresent(),
          "needs python3 with NumPy: apt-get install python3-numpy");

  private RawNumPy() {}

  /** Returns a contender that copies {@code view}, an expression in the source {@code a}. */
  public static Contender copyTo(
      Rig rig, byte[] source, String dtype, long[] extents, String view, byte[] expected) {
    String copy = "numpy.copyto(target, view)";
    return run(rig, source, dtype, extents, view, copy, MemorySegment.ofArray(expected));
  }

  /** Returns a contender whose {@code statements} set {@code target}, shaped like {@code view}. */
  public static Contender run(
      Rig rig,
      byte[] source,
      String dtype,
      long[] extents,
      String view,
      String statements,
      MemorySegment expected) {
    try {
      String script =
          Resources.toString(Resources.getResource(RawNumPy.class, "contender.py"), UTF_8);
      Process python =
          new ProcessBuilder(
                  PYTHON.get().orElseThrow(),
                  "-c",
                  script,
                  dtype,
                  Longs.join(",", extents),
                  view,
                  statements)
              .redirectError(Redirect.INHERIT)
              .start();
      rig.own(() -> python.destroyForcibly().waitFor());
      python.getOutputStream().write(source);
      return new Contender(
          1,
          () -> ask(python, "work\n", 1),
          () -> Rig.expect(expected, ask(python, "show\n", (int) expected.byteSize())));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static MemorySegment ask(Process python, String request, int answerBytes) {
    try {
      python.getOutputStream().write(request.getBytes(UTF_8));
      python.getOutputStream().flush();
      byte[] answer = python.getInputStream().readNBytes(answerBytes);
      if (answer.length < answerBytes) {
        throw new IOException("Python ended early");
      }
      return MemorySegment.ofArray(answer);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static boolean hasNumPy(String python) {
    try {
      ProcessBuilder probe = new ProcessBuilder(python, "-c", "import numpy");
      probe.redirectOutput(Redirect.DISCARD).redirectError(Redirect.DISCARD);
      return probe.start().onExit().join().exitValue() == 0;
    } catch (IOException absent) {
      return false;
    }
  }
}
