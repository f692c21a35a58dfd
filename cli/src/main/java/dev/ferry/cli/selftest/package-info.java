/** {@code ferry selftest}: a round trip and a kernel, through the public API alone. */
@NullMarked
package dev.ferry.cli.selftest;

import org.jspecify.annotations.NullMarked;
