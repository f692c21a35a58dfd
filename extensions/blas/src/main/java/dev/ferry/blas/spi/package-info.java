/**
 * How a native BLAS library is offered to {@link dev.ferry.blas.Blas#of}. Ferry checks every
 * argument and packs what BLAS cannot describe, so a library only translates calls.
 */
@NullMarked
package dev.ferry.blas.spi;

import org.jspecify.annotations.NullMarked;
