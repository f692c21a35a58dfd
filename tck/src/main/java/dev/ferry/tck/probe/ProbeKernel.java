package dev.ferry.tck.probe;

import dev.ferry.spi.CompiledKernel;

/** A compiled kernel that a probe gave out. */
final class ProbeKernel extends Resource implements CompiledKernel {
  private final CompiledKernel real;

  ProbeKernel(Probe probe, CompiledKernel real) {
    super(probe, Call.CLOSE_KERNEL);
    this.real = real;
  }

  CompiledKernel unwrap() {
    checkOpen();
    return real instanceof Borrowed.Lent lent ? lent.code() : real;
  }

  @Override
  void dispose() {
    checkUnused();
    real.close();
  }

  @Override
  public String toString() {
    return "a kernel";
  }
}
