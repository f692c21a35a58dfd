/**
 * What lambda kernels are compared with: the same lambdas, called by plain Java. Not public API.
 */
@NullMarked
package dev.ferry.tck.lambda;

import org.jspecify.annotations.NullMarked;
