/** Launches of kernels that have a C or a Java body: their checks and their arguments. */
@NullMarked
package dev.ferry.runtime.kernel;

import org.jspecify.annotations.NullMarked;
