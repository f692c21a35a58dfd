package dev.ferry.compiler.front;

import static dev.ferry.compiler.ir.Operator.ADD;
import static dev.ferry.compiler.ir.Operator.AND;
import static dev.ferry.compiler.ir.Operator.DIVIDE;
import static dev.ferry.compiler.ir.Operator.EQUAL;
import static dev.ferry.compiler.ir.Operator.LESS;
import static dev.ferry.compiler.ir.Operator.LESS_OR_EQUAL;
import static dev.ferry.compiler.ir.Operator.MULTIPLY;
import static dev.ferry.compiler.ir.Operator.NOT;
import static dev.ferry.compiler.ir.Operator.OR;
import static dev.ferry.compiler.ir.Operator.REMAINDER;
import static dev.ferry.compiler.ir.Operator.SELECT;
import static dev.ferry.compiler.ir.Operator.SHIFT_LEFT;
import static dev.ferry.compiler.ir.Operator.SHIFT_RIGHT;
import static dev.ferry.compiler.ir.Operator.SHIFT_RIGHT_UNSIGNED;
import static dev.ferry.compiler.ir.Operator.SUBTRACT;
import static dev.ferry.compiler.ir.Operator.XOR;

import dev.ferry.compiler.ir.Builder;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Operator;
import dev.ferry.compiler.ir.Value;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;

/** The JVM's arithmetic, comparisons and casts. */
final class Numbers {
  private final Translation translation;
  private final Builder code;

  Numbers(Translation translation) {
    this.translation = translation;
    code = translation.code();
  }

  static boolean isComparison(Opcode opcode) {
    return switch (opcode) {
      case LCMP, FCMPL, FCMPG, DCMPL, DCMPG -> true;
      default -> false;
    };
  }

  static boolean testsOneInt(Opcode opcode) {
    return switch (opcode) {
      case IFEQ, IFNE, IFLT, IFGE, IFGT, IFLE -> true;
      default -> false;
    };
  }

  /** Does an instruction that takes two numbers. */
  Value operate(Opcode opcode, Value left, Value right) {
    if (isComparison(opcode)) {
      Value above = test(opcode, Opcode.IFGT, left, right);
      Value below = test(opcode, Opcode.IFLT, left, right);
      Value otherwise = code.compute(SELECT, below, Constant.of(-1), Constant.of(0));
      return code.compute(SELECT, above, Constant.of(1), otherwise);
    }
    Operator operator =
        switch (opcode) {
          case IADD, LADD, FADD, DADD -> ADD;
          case ISUB, LSUB, FSUB, DSUB -> SUBTRACT;
          case IMUL, LMUL, FMUL, DMUL -> MULTIPLY;
          case IDIV, LDIV, FDIV, DDIV -> DIVIDE;
          case IREM, LREM, FREM, DREM -> REMAINDER;
          case ISHL, LSHL -> SHIFT_LEFT;
          case ISHR, LSHR -> SHIFT_RIGHT;
          case IUSHR, LUSHR -> SHIFT_RIGHT_UNSIGNED;
          case IAND, LAND -> AND;
          case IOR, LOR -> OR;
          default -> XOR;
        };
    if ((operator == DIVIDE || operator == REMAINDER) && right.type().isInteger()) {
      translation.faults().checkDivisor(right);
    }
    return code.compute(operator, left, right);
  }

  /** Returns whether the branch {@code test} jumps on the result of {@code comparison}. */
  Value test(Opcode comparison, Opcode test, Value left, Value right) {
    // With NaN these two give "less", which is "greater" once the sides are swapped.
    boolean swap = comparison == Opcode.FCMPL || comparison == Opcode.DCMPL;
    return switch (test) {
      case IFEQ, IF_ICMPEQ -> code.compute(EQUAL, left, right);
      case IFNE, IF_ICMPNE -> not(EQUAL, left, right);
      case IFLT, IF_ICMPLT ->
          swap ? not(LESS_OR_EQUAL, right, left) : code.compute(LESS, left, right);
      case IFLE, IF_ICMPLE ->
          swap ? not(LESS, right, left) : code.compute(LESS_OR_EQUAL, left, right);
      case IFGT, IF_ICMPGT ->
          swap ? code.compute(LESS, right, left) : not(LESS_OR_EQUAL, left, right);
      default -> swap ? code.compute(LESS_OR_EQUAL, right, left) : not(LESS, left, right);
    };
  }

  private Value not(Operator comparison, Value left, Value right) {
    return code.compute(NOT, code.compute(comparison, left, right));
  }

  /** Returns Java's cast of a number. */
  Value cast(Value value, TypeKind kind) {
    Value wide = code.cast(value, Boxes.typeOf(kind));
    if (kind == TypeKind.CHAR) {
      return code.compute(AND, wide, Constant.of(0xffff));
    }
    if (kind == TypeKind.BYTE || kind == TypeKind.SHORT) {
      Constant spare = Constant.of(kind == TypeKind.BYTE ? 24 : 16);
      return code.compute(SHIFT_RIGHT, code.compute(SHIFT_LEFT, wide, spare), spare);
    }
    return wide;
  }
}
