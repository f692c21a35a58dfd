package dev.ferry.benchmarks.raw;

import com.aparapi.Kernel;

/** Saxpy as Aparapi's users write it, with an element for each item. */
final class AparapiSaxpy extends Kernel {
  final float[] x;
  final float[] y;
  float a;

  AparapiSaxpy(float[] x, float[] y) {
    this.x = x;
    this.y = y;
  }

  @Override
  public void run() {
    int i = getGlobalId();
    y[i] = a * x[i] + y[i];
  }
}
