/** BLAS on Ferry's arrays through {@code interop}, by cuBLAS, CLBlast or OpenBLAS. */
@NullMarked
package dev.ferry.examples.blas;

import org.jspecify.annotations.NullMarked;
