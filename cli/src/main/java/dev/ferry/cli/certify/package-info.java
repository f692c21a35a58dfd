/** {@code ferry certify}: every check on every device, within a time budget. */
@NullMarked
package dev.ferry.cli.certify;

import org.jspecify.annotations.NullMarked;
