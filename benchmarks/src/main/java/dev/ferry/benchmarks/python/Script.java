package dev.ferry.benchmarks.python;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import com.google.common.primitives.Longs;
import dev.ferry.HostArray;
import dev.ferry.benchmarks.harness.Contender;
import java.lang.foreign.MemorySegment;
import java.util.Locale;
import java.util.function.Consumer;

/** One race's variables in Python, beside those of a {@link Peer}'s prelude. */
public final class Script implements AutoCloseable {
  private static final byte[] NO_DATA = {};

  private final Interpreter python;
  private final int scope;

  Script(Interpreter python) {
    this.python = python;
    scope = python.newScope();
  }

  /** Runs {@code code} now, untimed. */
  public Script run(String code) {
    python.run(scope, code, NO_DATA);
    return this;
  }

  /** Makes {@code name} a NumPy array that holds {@code data}, in memory that NumPy allocated. */
  public Script onHost(String name, HostArray<?> data) {
    String dtype = data.type().name().toLowerCase(Locale.ROOT);
    python.run(
        scope,
        "%s = numpy.frombuffer(data, '%s').reshape(%s).copy()"
            .formatted(name, dtype, Longs.join(",", data.extents())),
        data.segment().toArray(JAVA_BYTE));
    return this;
  }

  /** Makes {@code name} an array of the peer's, on its device, that holds {@code data}. */
  public Script onDevice(String name, HostArray<?> data) {
    return onHost(name, data).run("%1$s = place(%1$s)".formatted(name));
  }

  /**
   * Returns a contender that runs {@code statements} {@code times} over, and then waits for the
   * device. Asking Python for that costs tens of microseconds, so it should take milliseconds.
   * {@code check} gets the bytes of the peer's array {@code result}.
   */
  public Contender contender(
      int times, String statements, String result, Consumer<MemorySegment> check) {
    String work = "for _ in range(%s):\n%swait()".formatted(times, statements.indent(4));
    String show = "answer = fetch(%s).tobytes()".formatted(result);
    return new Contender(
        times,
        () -> run(work),
        () -> check.accept(MemorySegment.ofArray(python.run(scope, show, NO_DATA))));
  }

  @Override
  public void close() {
    python.forget(scope);
  }
}
