package dev.ferry.compiler.ir;

import java.util.List;

/** Constants that are looked up by index, such as the digits of 2/π in {@code StrictMath}. */
public record Table(Type type, List<Constant> entries) {
  @Override
  public String toString() {
    return type + " table of " + entries.size();
  }
}
