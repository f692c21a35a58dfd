/**
 * Selection among made-up backends, in a JVM with an environment of its own. It is not public API.
 */
@NullMarked
package dev.ferry.tck.fork;

import org.jspecify.annotations.NullMarked;
