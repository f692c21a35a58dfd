package dev.ferry.compiler.jvm;

import static dev.ferry.compiler.jvm.Names.kind;

import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Instruction.Compute;
import dev.ferry.compiler.ir.Operator;
import dev.ferry.compiler.ir.Type;
import dev.ferry.compiler.ir.Value;
import dev.ferry.compiler.ir.Variable;
import dev.ferry.compiler.jvm.VectorPlan.Shape;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.TypeKind;
import java.util.HashMap;
import java.util.Map;

/**
 * Prints operators on vectors, and keeps the vectors in slots. A variable has one for each {@code
 * place} along the step's row, in the row that the {@link Homes} have selected.
 */
final class VectorExpressions {
  private final CodeBuilder code;
  private final Homes homes;
  private final Expressions scalars;
  private final VectorApi api;
  private final VectorPlan plan;
  private final Variation variation;
  private final Shape shape;
  private final TypeKind maskKind;
  private final Map<Integer, Integer> slots = new HashMap<>();

  VectorExpressions(
      CodeBuilder code,
      Homes homes,
      Expressions scalars,
      VectorApi api,
      VectorPlan plan,
      Shape shape) {
    this.code = code;
    this.homes = homes;
    this.scalars = scalars;
    this.api = api;
    this.plan = plan;
    this.shape = shape;
    variation = plan.variation;
    maskKind = kind(plan.maskType());
  }

  /** Pushes any value as a vector, or as a mask if it is a BOOL. */
  void load(Value value, int place) {
    loadAs(value, value.type() == Type.BOOL ? maskKind : kind(value.type()), place);
  }

  private void loadAs(Value value, TypeKind kind, int place) {
    boolean isMask = value.type() == Type.BOOL;
    if (value instanceof Variable variable && variation.isVector(variable)) {
      code.aload(slotOf(variable, place));
      if (isMask) {
        api.convertMask(maskKind, kind);
      } else {
        api.convert(kind(value.type()), kind);
      }
      return;
    }
    api.species(kind);
    scalars.load(value);
    if (isMask) {
      api.maskAll();
      return;
    }
    code.conversion(kind(value.type()), kind);
    int slope = (int) variation.slope(value);
    if (slope != 0) {
      code.loadConstant(slope * place * shape.lanes());
      if (kind == TypeKind.LONG) {
        code.i2l().ladd();
      } else {
        code.iadd();
      }
    }
    api.broadcast(kind);
    if (slope != 0) {
      api.addIndex(kind, slope);
    }
  }

  void store(Variable variable, int place) {
    code.astore(slotOf(variable, place));
  }

  /** Tells the JIT the class of a block's parameter, which it loses where paths meet. */
  void pin(Variable parameter, int place) {
    load(parameter, place);
    if (parameter.type() == Type.BOOL) {
      api.pinMask(maskKind);
    } else {
      api.pinVector(kind(parameter.type()));
    }
    store(parameter, place);
  }

  private int slotOf(Variable variable, int place) {
    return slots.computeIfAbsent(
        homes.keyOf(variable) * shape.vectors() + place,
        _ -> code.allocateLocal(TypeKind.REFERENCE));
  }

  /** Gives one of a variable's vectors its value. */
  void define(Compute compute, int place) {
    Operator operator = compute.operator();
    Value first = compute.operand(0);
    TypeKind kind = kind(compute.result().type());
    switch (operator) {
      case EQUAL, LESS, LESS_OR_EQUAL, BELOW -> {
        loadOperands(compute, place);
        api.compare(kind(first.type()));
        api.convertMask(kind(first.type()), maskKind);
      }
      case SELECT -> {
        load(compute.operand(2), place);
        load(compute.operand(1), place);
        loadAs(first, kind, place);
        api.blend(kind);
      }
      case CAST -> {
        TypeKind from = plan.goesThroughInts(compute) ? TypeKind.INT : kind(first.type());
        loadAs(first, from, place);
        api.convert(from, kind);
      }
      case REINTERPRET -> {
        load(first, place);
        api.reinterpret(kind);
      }
      case SHIFT_LEFT, SHIFT_RIGHT, SHIFT_RIGHT_UNSIGNED -> shift(compute, place);
      case FLOOR, CEIL, RINT -> {
        load(first, place);
        new Rounding(code, api, first.type()).apply(operator);
      }
      case DEVICE_RSQRT -> {
        load(kind == TypeKind.FLOAT ? Constant.of(1f) : Constant.of(1.0), place);
        api.operator("DIV");
        unary("SQRT", first, place);
        api.lanewise(kind, 2);
      }
      default -> lanewise(compute, place);
    }
    store(compute.result(), place);
  }

  private void lanewise(Compute compute, int place) {
    Type type = compute.result().type();
    int arity = compute.operands().size();
    if (type == Type.BOOL) {
      for (Value operand : compute.operands()) {
        load(operand, place);
      }
      api.combineMasks(compute.operator().toString(), arity);
    } else if (type == Type.LONG && compute.operator() == Operator.ABS) {
      // Before AVX-512 there is no instruction for it.
      load(compute.operand(0), place);
      api.operator("MAX");
      unary("NEG", compute.operand(0), place);
      api.lanewise(TypeKind.LONG, 2);
    } else {
      loadOperands(compute, place);
      api.lanewise(kind(type), arity);
    }
  }

  private void unary(String name, Value operand, int place) {
    load(operand, place);
    api.operator(name);
    api.lanewise(kind(operand.type()), 1);
  }

  private void shift(Compute compute, int place) {
    TypeKind kind = kind(compute.result().type());
    Value distance = compute.operand(1);
    load(compute.operand(0), place);
    api.operator(nameOf(compute.operator()));
    if (variation.isUniform(distance)) {
      homes.load(distance);
      api.lanewiseWithInt(kind);
    } else {
      loadAs(distance, kind, place);
      api.lanewise(kind, 2);
    }
  }

  private void loadOperands(Compute compute, int place) {
    load(compute.operand(0), place);
    api.operator(nameOf(compute.operator()));
    for (Value operand : compute.operands().subList(1, compute.operands().size())) {
      load(operand, place);
    }
  }

  private static String nameOf(Operator operator) {
    return switch (operator) {
      case SUBTRACT -> "SUB";
      case MULTIPLY -> "MUL";
      case DIVIDE -> "DIV";
      case NEGATE -> "NEG";
      case SHIFT_LEFT -> "LSHL";
      case SHIFT_RIGHT -> "ASHR";
      case SHIFT_RIGHT_UNSIGNED -> "LSHR";
      case EQUAL -> "EQ";
      case LESS -> "LT";
      case LESS_OR_EQUAL -> "LE";
      case BELOW -> "ULT";
      default -> operator.name();
    };
  }
}
