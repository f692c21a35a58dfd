/** A driver around the one under test, which counts, checks, delays and fails its calls. */
@NullMarked
package dev.ferry.tck.probe;

import org.jspecify.annotations.NullMarked;
