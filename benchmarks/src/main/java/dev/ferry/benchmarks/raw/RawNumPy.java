package dev.ferry.benchmarks.raw;

import dev.ferry.HostArray;
import dev.ferry.benchmarks.harness.Contender;
import dev.ferry.benchmarks.harness.Need;
import dev.ferry.benchmarks.harness.Rig;
import dev.ferry.benchmarks.python.Peer;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** NumPy's side of a race that has one source {@code a} and one {@code target}. */
public final class RawNumPy {
  /** The need for a Python with NumPy. */
  public static final Need INSTALLED = Peer.NUMPY.installed();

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
    return Peer.NUMPY
        .script(rig)
        .onHost("a", HostArray.of(source))
        .run("a = a.view('%s').reshape(%s)".formatted(dtype, Arrays.toString(extents)))
        .run("view = %s\ntarget = numpy.zeros(view.shape, a.dtype)".formatted(view))
        .contender(1, statements, "target", arrived -> Rig.expect(expected, arrived));
  }
}
