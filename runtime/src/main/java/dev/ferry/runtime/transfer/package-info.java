/** Any copy or fill of one device's blocks, as the commands that its driver takes. */
@NullMarked
package dev.ferry.runtime.transfer;

import org.jspecify.annotations.NullMarked;
