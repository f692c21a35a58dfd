package dev.ferry.tck.faults;

import static dev.ferry.tck.rig.Rig.MIB;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;

import dev.ferry.tck.report.Size;
import dev.ferry.tck.toy.Copy;
import dev.ferry.tck.toy.Toy;
import dev.ferry.tck.toy.ToyMemory;
import dev.ferry.tck.toy.ToyQueue;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Mistakes in contiguous copies. */
final class CopyFaults {
  private CopyFaults() {}

  static List<Fault> all() {
    return List.of(
        new Fault("the source offset is ignored", "VIEW-1", copying(c -> c.at(0, c.to()))),
        new Fault("the target offset is ignored", "VIEW-1", copying(c -> c.at(c.from(), 0))),
        new Fault("the offsets are swapped", "COPY-2", copying(c -> c.at(c.to(), c.from())))
            .saying("Out of bound"),
        new Fault(
            "an odd offset is rounded down", "VIEW-1", copying(c -> c.at(c.from(), c.to() & ~1))),
        new Fault(
                "offsets are cut to 32 bits",
                "ARRAY-1",
                copying(c -> c.at(c.from() & 0xffffffffL, c.to() & 0xffffffffL)))
            .foundBy("offsetsKeepAllTheirBits", Size.THOROUGH),
        new Fault("a byte too many", "COPY-2", copying(c -> c.sized(c.byteSize() + 1))),
        new Fault("a byte too few", "COPY-2", copying(c -> c.sized(c.byteSize() - 1))),
        new Fault(
            "sizes are rounded up to words",
            "COPY-2",
            copying(c -> c.sized((c.byteSize() + 3) & ~3))),
        new Fault(
            "a byte too few at odd alignment",
            "COPY-2",
            copying(c -> c.sized(c.byteSize() - (c.from() & c.to() & 1)))),
        new Fault(
                "a byte too few above 1 MiB",
                "COPY-2",
                copying(c -> c.byteSize() > MIB ? c.sized(c.byteSize() - 1) : c))
            .foundBy("largeCopiesKeepEveryByte", Size.DEFAULT),
        new Fault(
            "a copy within one memory is dropped",
            "COPY-3",
            copying(c -> c.source() == c.target() ? c.sized(0) : c)),
        new Fault(
            "NaNs are made canonical",
            "COPY-2",
            copyingFloats(x -> Float.isNaN(x) ? Float.NaN : x)),
        new Fault("negative zero loses its sign", "COPY-2", copyingFloats(x -> x == 0 ? 0 : x)));
  }

  static Toy copying(Function<Copy, Runnable> twist) {
    return Toy.MINIMAL.withQueues(
        driver ->
            new ToyQueue(driver) {
              @Override
              protected void submit(Runnable command) {
                super.submit(command instanceof Copy copy ? twist.apply(copy) : command);
              }
            });
  }

  private static Toy copyingFloats(UnaryOperator<Float> twist) {
    return copying(
        copy ->
            () -> {
              copy.run();
              MemorySegment target = ToyMemory.bytesOf(copy.target());
              for (long at = copy.to(); at + 4 <= copy.to() + copy.byteSize(); at += 4) {
                target.set(
                    JAVA_FLOAT_UNALIGNED, at, twist.apply(target.get(JAVA_FLOAT_UNALIGNED, at)));
              }
            });
  }
}
