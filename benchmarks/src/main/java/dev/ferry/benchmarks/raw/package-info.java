/** Hand-written JOCL, JCuda and Java, with nothing of Ferry in the measured path. */
@NullMarked
package dev.ferry.benchmarks.raw;

import org.jspecify.annotations.NullMarked;
