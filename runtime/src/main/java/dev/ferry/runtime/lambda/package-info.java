/** Kernels that are written as Java lambdas: their checks, and their launches on any driver. */
@NullMarked
package dev.ferry.runtime.lambda;

import org.jspecify.annotations.NullMarked;
