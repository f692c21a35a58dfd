package dev.ferry.compiler.front;

import dev.ferry.DeviceMath;
import dev.ferry.compiler.front.Operand.Box;
import dev.ferry.compiler.front.Operand.Primitive;
import dev.ferry.compiler.front.Operand.Text;
import dev.ferry.compiler.ir.Builder;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Operator;
import dev.ferry.compiler.ir.Type;
import dev.ferry.compiler.ir.Value;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The methods of the JDK that a kernel may call, and {@link DeviceMath}. A few are operators. The
 * rest are translated from the running JDK's own bytecode, so they mean exactly what they mean
 * here.
 */
final class Library {
  private final Translation translation;
  private final Builder code;

  Library(Translation translation) {
    this.translation = translation;
    code = translation.code();
  }

  /** Returns whether this class holds the algorithms behind {@link StrictMath}. */
  static boolean isStrictMaths(Class<?> type) {
    return type.getName().startsWith("java.lang.FdLibm");
  }

  Operand call(Callee callee, List<Operand> arguments) {
    Class<?> owner = callee.owner();
    if (owner == Objects.class && callee.name().equals("requireNonNull")) {
      return translation.dereference(arguments.getFirst(), present -> present);
    }
    // javac passes each object in a concatenation through this.
    if (owner == String.class && callee.name().equals("valueOf") && arguments.size() == 1) {
      return new Text("", new References(translation).boxed(arguments, callee.type()), false);
    }
    if (!translation.isInJdk() && !isNumeric(callee)) {
      throw refuse(callee);
    }
    if (callee.dispatch() == Callee.Dispatch.STATIC
        && builtIn(callee, arguments) instanceof Operand it) {
      return it;
    }
    ClassFiles classes = translation.classes();
    MethodCode method =
        owner == Math.class && !translation.isInJdk()
            ? classes.declared(StrictMath.class, callee)
            : null;
    method = method == null ? classes.find(owner, callee) : method;
    if (method == null) {
      throw refuse(callee);
    }
    return isStrictMaths(owner)
        ? translation.functions().call(method, arguments)
        : translation.interpret(method, arguments);
  }

  Refusal refuse(Callee callee) {
    return translation.refuse(
        "call " + callee,
        callee.name().equals("random") || callee.name().matches("next[A-Z].*")
            ? "Compute random numbers from the item's index, with a hash"
            : "Call it before the kernel and capture the result, or write a method of your own");
  }

  private static boolean isNumeric(Callee callee) {
    Class<?> owner = callee.owner();
    if (owner == Math.class || owner == StrictMath.class || owner == DeviceMath.class) {
      return !callee.name().equals("random");
    }
    if (owner == Character.class) {
      return callee.name().matches("valueOf|charValue|compare|compareTo|equals");
    }
    List<ClassDesc> types = new ArrayList<>(callee.type().parameterList());
    types.add(callee.type().returnType());
    for (ClassDesc type : types) {
      if (!type.isPrimitive()
          && !type.equals(ConstantDescs.CD_Object)
          && !type.descriptorString().equals(owner.descriptorString())) {
        return false;
      }
    }
    return Boxes.contentOf(owner) != TypeKind.REFERENCE;
  }

  private @Nullable Operand builtIn(Callee callee, List<Operand> arguments) {
    Value[] values = new Value[arguments.size()];
    for (int i = 0; i < values.length; i++) {
      if (!(arguments.get(i) instanceof Primitive(Value value))) {
        return null;
      }
      values[i] = value;
    }
    Class<?> owner = callee.owner();
    if (callee.name().equals("valueOf") && Boxes.contentOf(owner) != TypeKind.REFERENCE) {
      return new Box(Boxes.contentOf(owner), values[0]);
    }
    Operator operator = operatorFor(owner, callee.name());
    if (operator == Operator.REINTERPRET) {
      return new Primitive(code.reinterpret(values[0], Boxes.typeOf(callee.resultKind())));
    } else if (operator != null) {
      return new Primitive(code.compute(operator, values));
    }
    return owner == Math.class || owner == StrictMath.class ? evaluate(callee, values) : null;
  }

  private static @Nullable Operator operatorFor(Class<?> owner, String name) {
    if (owner == DeviceMath.class) {
      return Operator.valueOf("DEVICE_" + name.toUpperCase(Locale.ROOT));
    }
    boolean isMath = owner == Math.class || owner == StrictMath.class;
    return switch (name) {
      case "min", "max", "abs", "sqrt", "fma", "floor", "ceil", "rint" ->
          isMath ? Operator.valueOf(name.toUpperCase(Locale.ROOT)) : null;
      case "floatToRawIntBits", "intBitsToFloat", "doubleToRawLongBits", "longBitsToDouble" ->
          Operator.REINTERPRET;
      case "numberOfLeadingZeros" -> Operator.LEADING_ZEROS;
      case "numberOfTrailingZeros" -> Operator.TRAILING_ZEROS;
      case "bitCount" -> Operator.BIT_COUNT;
      default -> null;
    };
  }

  /** Works out a function of constant doubles now, such as {@code Math.log(2)}. */
  private static @Nullable Operand evaluate(Callee callee, Value[] values) {
    Object[] numbers = new Object[values.length];
    Class<?>[] types = new Class<?>[values.length];
    for (int i = 0; i < values.length; i++) {
      if (!(values[i] instanceof Constant constant) || constant.type() != Type.DOUBLE) {
        return null;
      }
      numbers[i] = constant.asDouble();
      types[i] = double.class;
    }
    try {
      Method method = StrictMath.class.getMethod(callee.name(), types);
      return new Primitive(Boxes.constant(method.invoke(null, numbers)));
    } catch (ReflectiveOperationException leftToTheKernel) {
      return null;
    }
  }
}
