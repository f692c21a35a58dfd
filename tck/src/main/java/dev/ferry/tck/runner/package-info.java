/** Runs the kit's tests, each within a time limit. It is not public API. */
@NullMarked
package dev.ferry.tck.runner;

import org.jspecify.annotations.NullMarked;
