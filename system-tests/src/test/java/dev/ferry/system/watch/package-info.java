/** The kinds of device that the tests run on, each behind the kit's probe. */
@NullMarked
package dev.ferry.system.watch;

import org.jspecify.annotations.NullMarked;
