/**
 * The compiler's one intermediate representation: typed, in static single assignment form, with
 * parameters on blocks. It holds numbers alone, and refers to no class of the application.
 */
@NullMarked
package dev.ferry.compiler.ir;

import org.jspecify.annotations.NullMarked;
