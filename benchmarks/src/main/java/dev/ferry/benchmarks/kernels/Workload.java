package dev.ferry.benchmarks.kernels;

import dev.ferry.benchmarks.harness.Contender;
import dev.ferry.benchmarks.raw.RawThreads;

/**
 * A kernel and its data. The numbers are small and whole, so that nothing rounds, and a baseline
 * may fuse or reorder its arithmetic and still give the expected bits.
 */
public interface Workload {
  /** Returns it as a lambda. */
  Contender lambda();

  /** Returns it in the C that one writes first for this kind of device. */
  Contender plainC();

  /** Returns it in C with more work for each work item. */
  Contender tunedC();

  /** Returns it as an Aparapi kernel. */
  Contender aparapi();

  /** Returns it as a loop over Java arrays, which HotSpot makes into vector code. */
  Contender javaArrays(RawThreads threads);
}
