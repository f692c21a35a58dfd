/**
 * The {@code cuda} backend, in three layers. JCuda and {@code Downcalls} make raw calls; {@code
 * Context} and {@code Status} make them in the right context and check them; the rest own handles.
 */
@NullMarked
package dev.ferry.backend.cuda;

import org.jspecify.annotations.NullMarked;
