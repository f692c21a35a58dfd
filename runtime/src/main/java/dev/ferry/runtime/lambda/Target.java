package dev.ferry.runtime.lambda;

import dev.ferry.compiler.ir.Program;

/** How one device runs the compiler's programs. Several threads may use it at once. */
interface Target {
  /**
   * Returns {@code program} ready to run. It is called before the stream's turn is taken, for each
   * launch, so it must be quick for a program that it has seen. It keeps no program alive.
   *
   * @throws UnsupportedOperationException if the device cannot run it exactly (LAMBDA-1)
   */
  Executable load(Program program);
}
