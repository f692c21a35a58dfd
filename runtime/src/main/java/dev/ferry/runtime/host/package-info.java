/** Work on the host's own processors: copies, fills, and the threads that share them. */
@NullMarked
package dev.ferry.runtime.host;

import org.jspecify.annotations.NullMarked;
