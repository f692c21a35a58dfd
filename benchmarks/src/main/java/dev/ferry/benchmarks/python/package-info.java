/** Baselines in NumPy, CuPy and PyTorch, which take turns with Ferry from a Python process. */
@NullMarked
package dev.ferry.benchmarks.python;

import org.jspecify.annotations.NullMarked;
