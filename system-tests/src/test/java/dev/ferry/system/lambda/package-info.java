/** Kernels in Java, from source code to results, on every backend and from every kind of loader. */
@NullMarked
package dev.ferry.system.lambda;

import org.jspecify.annotations.NullMarked;
