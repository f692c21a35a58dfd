/**
 * Prints a program as the C body of an ordinary kernel. The body relies on nothing but what {@link
 * dev.ferry.Kernel.Builder#c} promises, so any backend that compiles C runs it.
 */
@NullMarked
package dev.ferry.compiler.c;

import org.jspecify.annotations.NullMarked;
