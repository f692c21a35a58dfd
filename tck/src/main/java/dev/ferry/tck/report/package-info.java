/** What a run of the kit is asked for and what it found, as plain data. It is not public API. */
@NullMarked
package dev.ferry.tck.report;

import org.jspecify.annotations.NullMarked;
