/** Pure functions from two views to the loops that copy one to the other. */
@NullMarked
package dev.ferry.runtime.plan;

import org.jspecify.annotations.NullMarked;
