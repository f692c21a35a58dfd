package dev.ferry.compiler.front;

import dev.ferry.DeviceArray;
import dev.ferry.compiler.front.Operand.Box;
import dev.ferry.compiler.front.Operand.Choice;
import dev.ferry.compiler.front.Operand.Closure;
import dev.ferry.compiler.front.Operand.Composite;
import dev.ferry.compiler.front.Operand.DeviceData;
import dev.ferry.compiler.front.Operand.LocalData;
import dev.ferry.compiler.front.Operand.Null;
import dev.ferry.compiler.front.Operand.Outside;
import dev.ferry.compiler.front.Operand.Primitive;
import dev.ferry.compiler.front.Operand.Text;
import dev.ferry.compiler.front.Operand.Thrown;
import dev.ferry.compiler.front.Operand.Unset;
import dev.ferry.compiler.ir.Builder;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Operator;
import dev.ferry.compiler.ir.Value;
import java.io.Serializable;
import java.lang.classfile.TypeKind;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The classes of references, which the front end always knows, and what follows from them. */
final class References {
  private final Translation translation;
  private final Builder code;

  References(Translation translation) {
    this.translation = translation;
    code = translation.code();
  }

  /** Returns the class of a reference that is no choice, or null for the null reference. */
  @SuppressWarnings("IfChainToSwitch") // Linking a type switch would slow the first kernel.
  static @Nullable Class<?> classOf(Operand operand) {
    if (operand instanceof Box it) {
      return Boxes.classOf(it.kind());
    } else if (operand instanceof Composite it) {
      return it.type();
    } else if (operand instanceof Outside it) {
      return it.type();
    } else if (operand instanceof Closure it) {
      return it.face();
    } else if (operand instanceof Thrown it) {
      return it.type();
    } else if (operand instanceof Text it) {
      return it.isBuilder() ? StringBuilder.class : String.class;
    } else if (operand instanceof LocalData it) {
      String descriptor = it.kind().upperBound().descriptorString();
      return MethodType.fromMethodDescriptorString(
              "()" + "[".repeat(it.lengths().size()) + descriptor, null)
          .returnType();
    } else if (operand instanceof DeviceData) {
      return DeviceArray.class;
    }
    return operand instanceof Null ? null : boolean[].class;
  }

  void checkCanMake(Class<?> type) {
    if (!(type.isRecord() && !ClassFiles.isJdk(type))
        && !Throwable.class.isAssignableFrom(type)
        && type != StringBuilder.class) {
      throw translation.refuse(
          "make a new " + type.getSimpleName(),
          "Use a record, or make the object before the kernel");
    }
  }

  /** Returns whether the class of a reference passes a test. */
  Value test(Operand operand, Predicate<@Nullable Class<?>> test) {
    if (!(operand instanceof Choice choice)) {
      return Constant.of(test.test(classOf(operand)));
    }
    Value passes = Constant.of(false);
    for (int i = 0; i < choice.alternatives().size(); i++) {
      if (test.test(classOf(choice.alternatives().get(i)))) {
        Value chosen = code.compute(Operator.EQUAL, choice.selector(), Constant.of(i));
        passes = code.compute(Operator.OR, passes, chosen);
      }
    }
    return passes;
  }

  Operand cast(Operand operand, Class<?> wanted) {
    return translation.fork(
        operand,
        each -> {
          Class<?> type = classOf(each);
          boolean isMarker = each instanceof Closure && wanted == Serializable.class;
          if (type != null && !wanted.isAssignableFrom(type) && !isMarker) {
            translation.faults().failCast(type, wanted);
          }
          return each;
        });
  }

  /** Converts an argument or a result of a lambda, by boxing, unboxing or widening it. */
  Operand adapt(Operand operand, TypeKind from, TypeKind to) {
    if (to == TypeKind.VOID || code.current() == null) {
      return new Unset();
    } else if (to == TypeKind.REFERENCE) {
      return operand instanceof Primitive(Value value) ? new Box(from, value) : operand;
    } else if (operand instanceof Primitive(Value value)) {
      return new Primitive(code.cast(value, Boxes.typeOf(to)));
    }
    return translation.dereference(
        operand, box -> new Primitive(code.cast(((Box) box).value(), Boxes.typeOf(to))));
  }

  /** Returns the arguments of a call, with each number in its box. */
  List<Operand> boxed(List<Operand> arguments, MethodTypeDesc type) {
    List<Operand> boxed = new ArrayList<>();
    for (int i = 0; i < arguments.size(); i++) {
      boxed.add(adapt(arguments.get(i), TypeKind.from(type.parameterType(i)), TypeKind.REFERENCE));
    }
    return boxed;
  }
}
