/** The {@code ferry} command and its smaller subcommands. */
@NullMarked
package dev.ferry.cli;

import org.jspecify.annotations.NullMarked;
