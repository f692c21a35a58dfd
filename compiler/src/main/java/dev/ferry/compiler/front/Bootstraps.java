package dev.ferry.compiler.front;

import dev.ferry.compiler.front.Operand.Closure;
import dev.ferry.compiler.front.Operand.Primitive;
import dev.ferry.compiler.front.Operand.Text;
import dev.ferry.compiler.ir.Builder;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Operator;
import dev.ferry.compiler.ir.Value;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** What Java compilers use {@code invokedynamic} for: lambdas, joined strings and type switches. */
final class Bootstraps {
  private static final char ARGUMENT_MARK = 1;
  private static final char CONSTANT_MARK = 2;

  private final Translation translation;
  private final Class<?> caller;

  Bootstraps(Translation translation, Class<?> caller) {
    this.translation = translation;
    this.caller = caller;
  }

  Operand call(InvokeDynamicInstruction call, List<Operand> arguments) {
    return switch (call.bootstrapMethod().methodName()) {
      case "metafactory", "altMetafactory" -> closure(call, arguments);
      case "makeConcatWithConstants" -> text(call, arguments);
      case "typeSwitch" -> matchingCase(call.bootstrapArgs(), arguments);
      case "enumSwitch" -> throw translation.refuseEnum();
      default ->
          throw translation.refuse(
              "use the generated method " + call.name().stringValue(),
              "Work with the record's components");
    };
  }

  private Class<?> load(ClassDesc name) {
    return translation.classes().load(name, caller);
  }

  private Operand closure(InvokeDynamicInstruction call, List<Operand> captured) {
    DirectMethodHandleDesc code = (DirectMethodHandleDesc) call.bootstrapArgs().get(1);
    MethodTypeDesc type = MethodTypeDesc.ofDescriptor(code.lookupDescriptor());
    return new Closure(
        load(call.typeSymbol().returnType()),
        call.name().stringValue(),
        Callee.ofHandle(code.refKind(), load(code.owner()), code.methodName(), type),
        captured);
  }

  private Operand text(InvokeDynamicInstruction call, List<Operand> arguments) {
    Iterator<ConstantDesc> constants = call.bootstrapArgs().iterator();
    Iterator<Operand> values =
        new References(translation).boxed(arguments, call.typeSymbol()).iterator();
    List<Operand> parts = new ArrayList<>();
    StringBuilder literal = new StringBuilder();
    String recipe = constants.next().toString();
    for (int i = 0; i < recipe.length(); i++) {
      char letter = recipe.charAt(i);
      if (letter == ARGUMENT_MARK) {
        parts.add(Text.of(literal.toString()));
        parts.add(values.next());
        literal.setLength(0);
      } else {
        literal.append(letter == CONSTANT_MARK ? constants.next() : letter);
      }
    }
    parts.add(Text.of(literal.toString()));
    return new Text("", parts, false);
  }

  /**
   * Returns the first case, from the one that the second argument gives, that the first matches.
   */
  private Operand matchingCase(List<ConstantDesc> labels, List<Operand> arguments) {
    Builder code = translation.code();
    References references = new References(translation);
    Operand subject = arguments.getFirst();
    Value first = ((Primitive) arguments.getLast()).value();
    Value result = Constant.of(labels.size());
    for (int i = labels.size() - 1; i >= 0; i--) {
      if (!(labels.get(i) instanceof ClassDesc name) || name.isPrimitive()) {
        throw translation.refuse(
            "mix constants and patterns in a switch", "Switch on an int, or use if and else");
      }
      Class<?> label = load(name);
      Value matches =
          code.compute(
              Operator.AND,
              references.test(subject, type -> type != null && label.isAssignableFrom(type)),
              code.compute(Operator.LESS_OR_EQUAL, first, Constant.of(i)));
      result = code.compute(Operator.SELECT, matches, Constant.of(i), result);
    }
    Value isNull = references.test(subject, type -> type == null);
    return new Primitive(code.compute(Operator.SELECT, isNull, Constant.of(-1), result));
  }
}
