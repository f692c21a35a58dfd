/** {@code ferry tck}: runs the kit in child JVMs, so that no driver can take the report down. */
@NullMarked
package dev.ferry.cli.tck;

import org.jspecify.annotations.NullMarked;
