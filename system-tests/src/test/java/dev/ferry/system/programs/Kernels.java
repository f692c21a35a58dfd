package dev.ferry.system.programs;

import static dev.ferry.DataType.INT32;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.ferry.Kernel;
import java.lang.foreign.MemorySegment;

/** Kernels that every backend runs. */
public final class Kernels {
  /** Replaces each element {@code x} that is not zero by {@code x + step}. */
  public static final Kernel ADVANCE =
      Kernel.builder("advance")
          .scalar("step", INT32)
          .inOut("x", INT32)
          .c("if (x[i] != 0) x[i] = (int32_t) ((uint32_t) x[i] + (uint32_t) step);")
          .java(
              (arguments, from, to) -> {
                int step = arguments.scalar("step", INT32);
                MemorySegment x = arguments.segment("x");
                for (long i = from; i < to; i++) {
                  int value = x.getAtIndex(JAVA_INT, i);
                  x.setAtIndex(JAVA_INT, i, value == 0 ? 0 : value + step);
                }
              })
          .build();

  private Kernels() {}
}
