/** The objects that applications hold: devices, streams, events and arrays. */
@NullMarked
package dev.ferry.runtime;

import org.jspecify.annotations.NullMarked;
