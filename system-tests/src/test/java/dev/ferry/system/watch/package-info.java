/** A driver around any other, which counts calls, holds Ferry to the SPI, and fails on demand. */
@NullMarked
package dev.ferry.system.watch;

import org.jspecify.annotations.NullMarked;
