package dev.ferry.compiler.front;

import dev.ferry.compiler.front.Operand.Box;
import dev.ferry.compiler.front.Operand.Choice;
import dev.ferry.compiler.front.Operand.DeviceData;
import dev.ferry.compiler.front.Operand.Null;
import dev.ferry.compiler.front.Operand.Outside;
import dev.ferry.compiler.front.Operand.Text;
import dev.ferry.compiler.front.Operand.Thrown;
import dev.ferry.compiler.front.Operand.Unset;
import dev.ferry.compiler.ir.Builder;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Exit;
import dev.ferry.compiler.ir.Fault;
import dev.ferry.compiler.ir.Operator;
import dev.ferry.compiler.ir.Value;
import java.lang.classfile.TypeKind;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes the checks and the exits through which an item fails as its Java would (LAMBDA-4). */
final class Faults {
  private static final MethodTypeDesc OF_MESSAGE =
      MethodTypeDesc.of(ConstantDescs.CD_void, ConstantDescs.CD_String);

  private final Translation translation;

  Faults(Translation translation) {
    this.translation = translation;
  }

  void checkIndex(DeviceData array, int axis, Value index) {
    Value extent = array.slot().extent(axis);
    Recipe message =
        Recipe.join(
            "Index ",
            new Recipe.Reported(TypeKind.LONG, 0),
            " is outside axis " + axis + " of '",
            new Recipe.ArrayName(array.source()),
            "' (extent ",
            new Recipe.Reported(TypeKind.LONG, 1),
            ")");
    checkBelow(index, extent, IndexOutOfBoundsException.class, message, List.of(index, extent));
  }

  void checkAxis(DeviceData array, Value axis) {
    int rank = array.slot().rank();
    Recipe message =
        Recipe.join(
            "There is no axis ",
            new Recipe.Reported(TypeKind.INT, 0),
            " in '",
            new Recipe.ArrayName(array.source()),
            "' (rank " + rank + ")");
    checkBelow(axis, Constant.of(rank), IndexOutOfBoundsException.class, message, List.of(axis));
  }

  void checkLocalIndex(Value index, int length) {
    if (!translation.isTrusted()) {
      Recipe message =
          Recipe.join(
              "Index ",
              new Recipe.Reported(TypeKind.INT, 0),
              " out of bounds for length " + length);
      checkBelow(
          index,
          Constant.of(length),
          ArrayIndexOutOfBoundsException.class,
          message,
          List.of(index));
    }
  }

  private void checkBelow(
      Value index, Value bound, Class<?> exception, Recipe message, List<Value> values) {
    Builder code = translation.code();
    Value isInside = code.compute(Operator.BELOW, index, bound);
    if (!isInside.equals(Constant.of(true))) {
      code.check(isInside, fault(exception, message), values);
    }
  }

  void checkDivisor(Value divisor) {
    Builder code = translation.code();
    Value isZero = code.compute(Operator.EQUAL, divisor, Constant.zero(divisor.type()));
    Fault fault = fault(ArithmeticException.class, Recipe.join("/ by zero"));
    code.check(code.compute(Operator.NOT, isZero), fault, List.of());
  }

  void failNull() {
    fail(NullPointerException.class, "The kernel uses a reference that is null");
  }

  void failCast(Class<?> from, Class<?> to) {
    fail(ClassCastException.class, from.getName() + " cannot be cast to " + to.getName());
  }

  private void fail(Class<?> exception, String message) {
    translation.code().end(new Exit.Fail(fault(exception, Recipe.join(message)), List.of()));
  }

  private Fault fault(Class<?> exception, Recipe message) {
    boolean isBadArgument =
        IndexOutOfBoundsException.class.isAssignableFrom(exception)
            || exception == NullPointerException.class;
    return new JavaFault(
        Recipe.Construction.of(exception, OF_MESSAGE, List.of(message)),
        translation.trace(),
        isBadArgument);
  }

  /** Does {@code throw}. */
  void raise(Operand exception) {
    translation.dereference(exception, this::raiseChosen);
  }

  /** Each message that depends on a choice is a fault of its own, so this settles them in turn. */
  private Operand raiseChosen(Operand exception) {
    if (firstChoiceIn(exception) instanceof Choice choice) {
      return translation.fork(choice, chosen -> raiseChosen(replace(exception, choice, chosen)));
    }
    if (!(exception instanceof Thrown)) {
      throw translation.refuse("throw an exception from outside the kernel", "Write throw new ...");
    }
    List<Value> values = new ArrayList<>();
    Recipe recipe = recipeFor(exception, values);
    if (values.size() > Fault.MAX_VALUES) {
      throw translation.refuse(
          "put more numbers in an exception than the limit of " + Fault.MAX_VALUES,
          "Leave some out");
    }
    translation
        .code()
        .end(new Exit.Fail(new JavaFault(recipe, translation.trace(), false), values));
    return new Unset();
  }

  private static @Nullable Operand firstChoiceIn(Operand operand) {
    if (operand instanceof Choice) {
      return operand;
    }
    for (Operand part : operand.parts()) {
      if (firstChoiceIn(part) instanceof Operand choice) {
        return choice;
      }
    }
    return null;
  }

  private static Operand replace(Operand whole, Operand old, Operand replacement) {
    return whole.equals(old)
        ? replacement
        : whole.withParts(whole.parts().stream().map(it -> replace(it, old, replacement)).toList());
  }

  private Recipe recipeFor(Operand operand, List<Value> values) {
    if (operand instanceof Box(TypeKind kind, Value value)) {
      if (value instanceof Constant constant) {
        return new Recipe.Literal(Boxes.box(kind, constant.word()));
      }
      values.add(value);
      return new Recipe.Reported(kind, values.size() - 1);
    } else if (operand instanceof Outside outside) {
      return new Recipe.Captured(outside.source());
    } else if (operand instanceof DeviceData array) {
      return new Recipe.Captured(array.source());
    } else if (operand instanceof Null) {
      return new Recipe.Literal(null);
    } else if (!(operand instanceof Text || operand instanceof Thrown)) {
      throw translation.refuse(
          "put a record, an array or a lambda in an exception", "Put its numbers there");
    }
    List<Recipe> parts = new ArrayList<>();
    for (Operand part : operand.parts()) {
      parts.add(recipeFor(part, values));
    }
    if (operand instanceof Thrown thrown) {
      return Recipe.Construction.of(thrown.type(), thrown.constructor(), parts);
    }
    parts.addFirst(new Recipe.Literal(((Text) operand).literal()));
    return new Recipe.Joined(parts);
  }
}
