/**
 * A driver around the one under test, which counts, checks, delays and fails its calls. It is not
 * public API.
 */
@NullMarked
package dev.ferry.tck.probe;

import org.jspecify.annotations.NullMarked;
