package dev.ferry.compiler.ir;

/**
 * An operand. Outside a program a value is a <i>word</i>: a {@code long} that holds its raw bits,
 * with the sign extended if it has 32 of them, and 0 or 1 for a BOOL.
 */
public sealed interface Value permits Constant, Input, Variable {
  /** Returns the type. */
  Type type();
}
