/** The passes. Each takes a function and writes a new one, or finds something out about it. */
@NullMarked
package dev.ferry.compiler.pass;

import org.jspecify.annotations.NullMarked;
