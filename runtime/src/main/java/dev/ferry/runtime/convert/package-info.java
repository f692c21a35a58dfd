/** Copies that change the type of their elements, made of plain copies and lambdas. */
@NullMarked
package dev.ferry.runtime.convert;

import org.jspecify.annotations.NullMarked;
