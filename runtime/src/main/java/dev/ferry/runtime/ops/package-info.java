/** Copies, fills, launches and native actions: their checks, and the way each one takes. */
@NullMarked
package dev.ferry.runtime.ops;

import org.jspecify.annotations.NullMarked;
