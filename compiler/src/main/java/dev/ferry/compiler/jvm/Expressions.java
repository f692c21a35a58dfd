package dev.ferry.compiler.jvm;

import static dev.ferry.compiler.jvm.Names.MATH;
import static dev.ferry.compiler.jvm.Names.kind;
import static java.lang.constant.ConstantDescs.CD_Integer;
import static java.lang.constant.ConstantDescs.CD_Long;
import static java.lang.constant.ConstantDescs.CD_double;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.util.Collections.nCopies;

import dev.ferry.compiler.ir.Instruction.Compute;
import dev.ferry.compiler.ir.Operator;
import dev.ferry.compiler.ir.Type;
import dev.ferry.compiler.ir.Value;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.OperatorInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import org.jspecify.annotations.Nullable;

/**
 * Prints operators on single numbers. A comparison is printed where it is used, as javac would
 * print it, because the JIT knows a counted loop by that shape.
 */
final class Expressions {
  private final CodeBuilder code;
  private final Homes homes;
  private final Definitions definitions;

  Expressions(CodeBuilder code, Homes homes, Definitions definitions) {
    this.code = code;
    this.homes = homes;
    this.definitions = definitions;
  }

  /** Gives a variable its value. */
  void define(Compute compute) {
    if (comparisonOf(compute.result()) == null) {
      evaluate(compute);
      homes.store(compute.result());
    }
  }

  /** Pushes a value. A BOOL is 0 or 1. */
  void load(Value value) {
    Compute comparison = comparisonOf(value);
    if (comparison == null) {
      homes.load(value);
    } else {
      evaluate(comparison);
    }
  }

  /** Jumps if {@code condition} is {@code outcome}. */
  void jumpIf(Value condition, boolean outcome, Label target) {
    Compute comparison = comparisonOf(condition);
    if (comparison == null) {
      homes.load(condition);
      code.branch(outcome ? Opcode.IFNE : Opcode.IFEQ, target);
    } else {
      compare(comparison, outcome, target);
    }
  }

  private @Nullable Compute comparisonOf(Value value) {
    return definitions.get(value) instanceof Compute compute && isComparison(compute.operator())
        ? compute
        : null;
  }

  static boolean isComparison(Operator operator) {
    return switch (operator) {
      case EQUAL, LESS, LESS_OR_EQUAL, BELOW -> true;
      default -> false;
    };
  }

  private void compare(Compute comparison, boolean outcome, Label target) {
    Type type = comparison.operand(0).type();
    Operator operator = comparison.operator();
    homes.load(comparison.operand(0));
    homes.load(comparison.operand(1));
    if (operator == Operator.BELOW) {
      countOf(type, "compareUnsigned", 2);
    } else if (type == Type.LONG) {
      code.lcmp();
    } else if (type == Type.FLOAT) {
      code.fcmpg();
    } else if (type == Type.DOUBLE) {
      code.dcmpg();
    }
    String relation =
        switch (operator) {
          case EQUAL -> outcome ? "EQ" : "NE";
          case LESS_OR_EQUAL -> outcome ? "LE" : "GT";
          default -> outcome ? "LT" : "GE";
        };
    boolean twoInts = kind(type) == TypeKind.INT && operator != Operator.BELOW;
    code.branch(Opcode.valueOf((twoInts ? "IF_ICMP" : "IF").concat(relation)), target);
  }

  private void evaluate(Compute compute) {
    Operator operator = compute.operator();
    if (operator == Operator.SELECT || isComparison(operator)) {
      Label otherwise = code.newLabel();
      Label end = code.newLabel();
      if (operator == Operator.SELECT) {
        jumpIf(compute.operand(0), false, otherwise);
        homes.load(compute.operand(1));
        code.goto_(end).labelBinding(otherwise);
        homes.load(compute.operand(2));
      } else {
        compare(compute, false, otherwise);
        code.iconst_1().goto_(end).labelBinding(otherwise).iconst_0();
      }
      code.labelBinding(end);
    } else if (doubleFunctionOf(operator) instanceof String name) {
      throughDouble(compute, name);
    } else {
      for (Value operand : compute.operands()) {
        load(operand);
      }
      apply(operator, compute.operand(0).type(), compute.result().type());
    }
  }

  private void apply(Operator operator, Type type, Type result) {
    switch (operator) {
      case ADD -> opcode(type, "ADD");
      case SUBTRACT -> opcode(type, "SUB");
      case MULTIPLY -> opcode(type, "MUL");
      case DIVIDE -> opcode(type, "DIV");
      case REMAINDER -> opcode(type, "REM");
      case NEGATE -> opcode(type, "NEG");
      case AND -> opcode(type, "AND");
      case OR -> opcode(type, "OR");
      case XOR -> opcode(type, "XOR");
      case SHIFT_LEFT -> opcode(type, "SHL");
      case SHIFT_RIGHT -> opcode(type, "SHR");
      case SHIFT_RIGHT_UNSIGNED -> opcode(type, "USHR");
      case NOT -> code.iconst_1().ixor();
      case CAST -> code.conversion(kind(type), kind(result));
      case REINTERPRET -> {
        if (type.isFloating()) {
          Homes.toBits(code, type);
        } else {
          Homes.fromBits(code, result);
        }
      }
      case MIN -> math(Names.of(type), "min", 2);
      case MAX -> math(Names.of(type), "max", 2);
      case ABS -> math(Names.of(type), "abs", 1);
      case FMA -> math(Names.of(type), "fma", 3);
      case LEADING_ZEROS -> countOf(type, "numberOfLeadingZeros", 1);
      case TRAILING_ZEROS -> countOf(type, "numberOfTrailingZeros", 1);
      case BIT_COUNT -> countOf(type, "bitCount", 1);
      default -> throw new IllegalStateException("No instruction for " + operator);
    }
  }

  /** Returns the method of {@code Math} for an operator that it has for doubles alone. */
  private static @Nullable String doubleFunctionOf(Operator operator) {
    return switch (operator) {
      case SQRT, DEVICE_RSQRT -> "sqrt";
      case FLOOR -> "floor";
      case CEIL -> "ceil";
      case RINT -> "rint";
      case DEVICE_EXP -> "exp";
      case DEVICE_LOG -> "log";
      case DEVICE_POW -> "pow";
      case DEVICE_SIN -> "sin";
      case DEVICE_COS -> "cos";
      case DEVICE_TANH -> "tanh";
      default -> null;
    };
  }

  private void throughDouble(Compute compute, String name) {
    TypeKind kind = kind(compute.result().type());
    boolean isReciprocal = compute.operator() == Operator.DEVICE_RSQRT;
    if (isReciprocal) {
      code.loadConstant(1.0).conversion(TypeKind.DOUBLE, kind);
    }
    for (Value operand : compute.operands()) {
      homes.load(operand);
      code.conversion(kind, TypeKind.DOUBLE);
    }
    math(CD_double, name, compute.operands().size());
    code.conversion(TypeKind.DOUBLE, kind);
    if (isReciprocal) {
      opcode(compute.result().type(), "DIV");
    }
  }

  /** Prints an instruction such as {@code LADD}, whose name starts with that of its type. */
  private void opcode(Type type, String operation) {
    String initial = kind(type).name().substring(0, 1);
    code.with(OperatorInstruction.of(Opcode.valueOf(initial.concat(operation))));
  }

  private void math(ClassDesc type, String name, int arity) {
    code.invokestatic(MATH, name, MethodTypeDesc.of(type, nCopies(arity, type)));
  }

  private void countOf(Type integer, String name, int arity) {
    code.invokestatic(
        integer == Type.LONG ? CD_Long : CD_Integer,
        name,
        MethodTypeDesc.of(CD_int, nCopies(arity, Names.of(integer))));
  }
}
