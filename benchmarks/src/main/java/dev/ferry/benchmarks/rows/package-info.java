/** The work that is measured, with its baselines and targets. */
@NullMarked
package dev.ferry.benchmarks.rows;

import org.jspecify.annotations.NullMarked;
