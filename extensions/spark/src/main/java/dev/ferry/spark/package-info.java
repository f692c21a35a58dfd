/** Ferry's devices in Spark's tasks. Start at {@link dev.ferry.spark.FerrySpark}. */
@NullMarked
package dev.ferry.spark;

import org.jspecify.annotations.NullMarked;
