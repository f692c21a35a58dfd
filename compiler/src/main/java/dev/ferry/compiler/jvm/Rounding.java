package dev.ferry.compiler.jvm;

import dev.ferry.compiler.ir.Operator;
import dev.ferry.compiler.ir.Type;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.TypeKind;

/**
 * Prints FLOOR, CEIL and RINT of a vector, which the Vector API lacks. Adding the lowest power of
 * two that leaves no bits for a fraction rounds to nearest even, and subtracting it again is exact.
 */
final class Rounding {
  /** About how many operations on vectors one rounding takes. */
  static final int OPERATIONS = 12;

  private final CodeBuilder code;
  private final VectorApi api;
  private final TypeKind kind;
  private final TypeKind bits;
  private final double whole;

  Rounding(CodeBuilder code, VectorApi api, Type type) {
    this.code = code;
    this.api = api;
    kind = Names.kind(type);
    bits = type == Type.FLOAT ? TypeKind.INT : TypeKind.LONG;
    whole = type == Type.FLOAT ? 0x1p23 : 0x1p52;
  }

  /** Replaces the vector on the stack. */
  void apply(Operator operator) {
    int given = keep();
    code.aload(given);
    api.operator("ABS");
    api.lanewise(kind, 1);
    int size = keep();
    code.aload(size).aload(size);
    with("ADD", whole);
    with("SUB", whole);
    code.aload(size);
    api.operator("LT");
    constant(whole);
    api.compare(kind);
    api.blend(kind);
    takeSignOf(given);
    if (operator != Operator.RINT) {
      boolean isFloor = operator == Operator.FLOOR;
      int nearest = keep();
      code.aload(nearest).aload(nearest);
      with("ADD", isFloor ? -1 : 1);
      code.aload(isFloor ? given : nearest);
      api.operator("LT");
      code.aload(isFloor ? nearest : given);
      api.compare(kind);
      api.blend(kind);
      // The ceiling of -0.7 is -0.
      takeSignOf(given);
    }
  }

  private void takeSignOf(int slot) {
    api.reinterpret(bits);
    api.operator("OR");
    code.aload(slot);
    api.reinterpret(bits);
    api.operator("AND");
    api.species(bits);
    if (bits == TypeKind.INT) {
      code.loadConstant(Integer.MIN_VALUE);
    } else {
      code.loadConstant(Long.MIN_VALUE);
    }
    api.broadcast(bits);
    api.lanewise(bits, 2);
    api.lanewise(bits, 2);
    api.reinterpret(kind);
  }

  private void with(String operator, double number) {
    api.operator(operator);
    constant(number);
    api.lanewise(kind, 2);
  }

  private void constant(double number) {
    api.species(kind);
    code.loadConstant(number).conversion(TypeKind.DOUBLE, kind);
    api.broadcast(kind);
  }

  private int keep() {
    int slot = code.allocateLocal(TypeKind.REFERENCE);
    code.astore(slot);
    return slot;
  }
}
