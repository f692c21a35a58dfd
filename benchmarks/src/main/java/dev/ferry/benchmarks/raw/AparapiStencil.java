package dev.ferry.benchmarks.raw;

import com.aparapi.Kernel;

/** The stencil as Aparapi's users write it, with an element for each item. */
final class AparapiStencil extends Kernel {
  final double[] x;
  final double[] y;
  final int n;
  float a;

  AparapiStencil(double[] x, double[] y, int n) {
    this.x = x;
    this.y = y;
    this.n = n;
  }

  @Override
  public void run() {
    int c = ((getGlobalId(2) + 1) * n + getGlobalId(1) + 1) * n + getGlobalId(0) + 1;
    y[c] = a * x[c] - (x[c - n * n] + x[c + n * n] + x[c - n] + x[c + n] + x[c - 1] + x[c + 1]);
  }
}
