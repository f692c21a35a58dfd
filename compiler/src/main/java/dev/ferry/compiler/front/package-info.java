/**
 * The front end, which accepts or refuses a lambda for every backend. It interprets bytecode with
 * symbols in place of numbers, and follows calls, so that boxes, records and lambdas vanish and
 * only the arithmetic is left to write as IR.
 */
@NullMarked
package dev.ferry.compiler.front;

import org.jspecify.annotations.NullMarked;
