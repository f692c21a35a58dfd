/** The C printer, on programs that are built by hand and run by each compiler of C. */
@NullMarked
package dev.ferry.system.c;

import org.jspecify.annotations.NullMarked;
