/** The compatibility kit: extend {@link dev.ferry.tck.BackendTck} to test a backend. */
@NullMarked
package dev.ferry.tck;

import org.jspecify.annotations.NullMarked;
