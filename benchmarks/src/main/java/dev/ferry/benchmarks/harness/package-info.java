/** What a row of the benchmark is made of. */
@NullMarked
package dev.ferry.benchmarks.harness;

import org.jspecify.annotations.NullMarked;
