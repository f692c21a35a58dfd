/** Applications that are compiled against the API alone, and run on any backend. */
@NullMarked
package dev.ferry.examples;

import org.jspecify.annotations.NullMarked;
