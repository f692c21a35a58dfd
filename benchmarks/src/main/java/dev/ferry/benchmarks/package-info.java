/** The {@code bench} and {@code bandwidth} commands. */
@NullMarked
package dev.ferry.benchmarks;

import org.jspecify.annotations.NullMarked;
