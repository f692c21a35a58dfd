/** Other JVMs, and selection among made-up backends in one of them. It is not public API. */
@NullMarked
package dev.ferry.tck.fork;

import org.jspecify.annotations.NullMarked;
