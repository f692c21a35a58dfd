/**
 * A driver around the one under test, which holds Ferry to the SPI, and counts, delays and fails
 * its calls. It is not public API.
 */
@NullMarked
package dev.ferry.tck.probe;

import org.jspecify.annotations.NullMarked;
