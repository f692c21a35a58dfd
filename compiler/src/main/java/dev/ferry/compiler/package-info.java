/**
 * The compiler as the runtime sees it. A {@link dev.ferry.compiler.Binding} joins the lambdas of
 * one call to their translation, and gives the programs that suit the call's extents.
 */
@NullMarked
package dev.ferry.compiler;

import org.jspecify.annotations.NullMarked;
