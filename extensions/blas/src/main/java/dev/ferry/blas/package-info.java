/** Matrix products on any views of device arrays. Start at {@link dev.ferry.blas.Blas}. */
@NullMarked
package dev.ferry.blas;

import org.jspecify.annotations.NullMarked;
