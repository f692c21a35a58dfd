/** Totals and a trace of a device's operations. */
@NullMarked
package dev.ferry.runtime.profile;

import org.jspecify.annotations.NullMarked;
