package dev.ferry.compiler.ir;

/**
 * The result of an instruction, or a parameter of a block.
 *
 * @param id a number below its function's {@link Function#variableCount()}
 */
public record Variable(Type type, int id) implements Value {
  @Override
  public String toString() {
    return "v" + id;
  }
}
