/** What the subcommands share: options, text, files and child processes. */
@NullMarked
package dev.ferry.cli.shell;

import org.jspecify.annotations.NullMarked;
