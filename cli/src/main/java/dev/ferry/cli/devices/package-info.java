/** {@code ferry devices}. */
@NullMarked
package dev.ferry.cli.devices;

import org.jspecify.annotations.NullMarked;
