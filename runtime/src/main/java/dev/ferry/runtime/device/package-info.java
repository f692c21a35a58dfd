/** What all operations on one device share, and the steps that each takes on a stream. */
@NullMarked
package dev.ferry.runtime.device;

import org.jspecify.annotations.NullMarked;
