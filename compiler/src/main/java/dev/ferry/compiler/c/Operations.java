package dev.ferry.compiler.c;

import dev.ferry.compiler.ir.Instruction.Compute;
import dev.ferry.compiler.ir.Operator;
import dev.ferry.compiler.ir.Type;
import java.util.List;

/** The C for each operator, which has Java's result and no undefined behaviour. */
final class Operations {
  private Operations() {}

  /** Returns a statement that sets {@code result}. Each operand is a name or a constant. */
  static String statement(Compute compute, String result, List<String> operands) {
    Operator operator = compute.operator();
    Type from = compute.operands().getLast().type();
    Type to = compute.result().type();
    String macro = "JAVA_" + operator.name() + "_" + from.name();
    macro += operator == Operator.CAST ? "_" + to.name() : "";
    if (Macros.has(macro)) {
      return macro + "(" + result + ", " + String.join(", ", operands) + ");";
    }
    String template = template(operator, compute.operand(0).type(), to);
    return result + " = " + template.formatted(operands.toArray()) + ";";
  }

  private static String template(Operator operator, Type from, Type to) {
    return switch (operator) {
      case AND -> "%s & %s";
      case OR -> "%s | %s";
      case XOR -> "%s ^ %s";
      case NOT -> "!%s";
      case EQUAL -> "%s == %s";
      case LESS -> "%s < %s";
      case LESS_OR_EQUAL -> "%s <= %s";
      case SELECT -> "%s ? %s : %s";
      case CAST -> "(" + Spelling.of(to) + ") %s";
      case REINTERPRET ->
          to.isFloating() ? Spelling.fromWord(to, "%s") : Spelling.toWord(from, "%s");
      default -> from.isFloating() ? ofFloating(operator, from) : ofIntegers(operator, from);
    };
  }

  /** Signed overflow is undefined, so whatever may wrap goes through the unsigned type, U. */
  private static String ofIntegers(Operator operator, Type type) {
    String distance = "(%s & " + (8 * type.byteSize() - 1) + ")";
    String negated = "(S) (0 - (U) %1$s)";
    String template =
        switch (operator) {
          case ADD -> "(S) ((U) %s + (U) %s)";
          case SUBTRACT -> "(S) ((U) %s - (U) %s)";
          case MULTIPLY -> "(S) ((U) %s * (U) %s)";
          case DIVIDE -> "%2$s == -1 ? " + negated + " : %1$s / %2$s";
          case REMAINDER -> "%2$s == -1 ? 0 : %1$s %% %2$s";
          case NEGATE -> negated;
          case SHIFT_LEFT -> "(S) ((U) %s << " + distance + ")";
          case SHIFT_RIGHT -> "%s >> " + distance;
          case SHIFT_RIGHT_UNSIGNED -> "(S) ((U) %s >> " + distance + ")";
          case BELOW -> "(U) %s < (U) %s";
          case MIN -> "%1$s < %2$s ? %1$s : %2$s";
          case MAX -> "%1$s > %2$s ? %1$s : %2$s";
          case ABS -> "%1$s < 0 ? " + negated + " : %1$s";
          case LEADING_ZEROS -> "JAVA_ZEROS_" + type.name() + "(%s)";
          case TRAILING_ZEROS -> "JAVA_ONES_" + type.name() + "(~(U) %1$s & ((U) %1$s - 1))";
          case BIT_COUNT -> "JAVA_ONES_" + type.name() + "(%s)";
          default -> throw new IllegalArgumentException(operator + " takes no integers");
        };
    String signed = Spelling.of(type);
    return template.replace("(S)", "(" + signed + ")").replace("(U)", "(u" + signed + ")");
  }

  private static String ofFloating(Operator operator, Type type) {
    String call = "JAVA_MATH_" + type.name();
    return switch (operator) {
      case ADD -> "%s + %s";
      case SUBTRACT -> "%s - %s";
      case MULTIPLY -> "%s * %s";
      case DIVIDE -> "%s / %s";
      case NEGATE -> "-%s";
      case ABS -> call + "(fabs)(%s)";
      case SQRT, FLOOR, CEIL, RINT -> call + "(" + operator + ")(%s)";
      case FMA -> call + "(fma)(%s, %s, %s)";
      case DEVICE_POW -> call + "(pow)(%s, %s)";
      case DEVICE_EXP, DEVICE_LOG, DEVICE_SIN, DEVICE_COS, DEVICE_TANH ->
          call + "(" + operator.toString().replace("device_", "") + ")(%s)";
      default -> throw new IllegalArgumentException(operator + " takes no " + type);
    };
  }
}
