/** A device's blocks of memory: who has them, which are cached, and the buffers for staging. */
@NullMarked
package dev.ferry.runtime.memory;

import org.jspecify.annotations.NullMarked;
