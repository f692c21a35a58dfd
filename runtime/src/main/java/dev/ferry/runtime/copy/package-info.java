/** Copies and fills: their checks, and the way each one takes. */
@NullMarked
package dev.ferry.runtime.copy;

import org.jspecify.annotations.NullMarked;
