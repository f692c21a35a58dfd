/**
 * Seeded random programs, run beside a plain Java model and shrunk when they fail. It is not public
 * API.
 */
@NullMarked
package dev.ferry.tck.program;

import org.jspecify.annotations.NullMarked;
