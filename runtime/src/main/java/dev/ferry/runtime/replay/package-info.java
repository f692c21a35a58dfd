/** Recordings: prepared steps, queued again with as few claims and commands as can be. */
@NullMarked
package dev.ferry.runtime.replay;

import org.jspecify.annotations.NullMarked;
