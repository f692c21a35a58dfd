/** The work of the lambda rows: its data, each way to do it, and the result that all must give. */
@NullMarked
package dev.ferry.benchmarks.kernels;

import org.jspecify.annotations.NullMarked;
