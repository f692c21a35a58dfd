package dev.ferry.compiler.front;

import static java.util.Objects.requireNonNull;

import dev.ferry.compiler.front.Operand.Primitive;
import dev.ferry.compiler.ir.Builder;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Exit;
import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.ir.Program;
import dev.ferry.compiler.ir.Value;
import dev.ferry.compiler.pass.Passes;
import java.lang.classfile.TypeKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Translates once each static method that only turns numbers into a number, so that its code need
 * not be repeated at every call. Any other is followed afresh at each call, with its arguments.
 */
final class Functions {
  /** StrictMath's, by name and type. They refer to nothing of an application's. */
  private static final Map<String, Function> STRICT_MATHS = new ConcurrentHashMap<>();

  private final Translation translation;
  private final Map<MethodCode, Optional<Function>> translated = new HashMap<>();

  Functions(Translation translation) {
    this.translation = translation;
  }

  Operand call(MethodCode method, List<Operand> arguments) {
    List<Value> values = new ArrayList<>();
    boolean varies = false;
    for (Operand argument : arguments) {
      if (argument instanceof Primitive(Value value)) {
        values.add(value);
        varies |= !(value instanceof Constant);
      }
    }
    TypeKind result = TypeKind.from(method.type().returnType());
    boolean isNumeric =
        values.size() == arguments.size()
            && result != TypeKind.REFERENCE
            && result != TypeKind.VOID;
    if (isNumeric && varies && functionFor(method, values, result) instanceof Function function) {
      return new Primitive(translation.code().call(function, values).getFirst());
    }
    return translation.interpret(method, arguments);
  }

  private @Nullable Function functionFor(MethodCode method, List<Value> values, TypeKind result) {
    if (Library.isStrictMaths(method.owner())) {
      String key = method.owner().getName() + "." + method.name() + method.type();
      if (!STRICT_MATHS.containsKey(key)) {
        STRICT_MATHS.putIfAbsent(key, translate(method, values, result));
      }
      return STRICT_MATHS.get(key);
    }
    if (!translated.containsKey(method)) {
      translated.put(method, Optional.empty());
      translated.put(method, tryTranslate(method, values, result));
    }
    return requireNonNull(translated.get(method)).orElse(null);
  }

  /** What is refused here may be fine with constant arguments, and a fault needs its callers. */
  private Optional<Function> tryTranslate(MethodCode method, List<Value> values, TypeKind result) {
    try {
      Function function = translate(method, values, result);
      Program alone = new Program(function, 0);
      boolean standsAlone =
          alone.faults().isEmpty()
              && alone.accesses().all().isEmpty()
              && function.inputs().isEmpty();
      return standsAlone ? Optional.of(function) : Optional.empty();
    } catch (Refusal refusal) {
      return Optional.empty();
    }
  }

  private Function translate(MethodCode method, List<Value> values, TypeKind result) {
    String name = method.owner().getSimpleName() + "." + method.name();
    Builder code = new Builder(name, Builder.typesOf(values));
    translation.writeTo(
        code,
        () -> {
          List<Operand> parameters = new ArrayList<>();
          for (Value parameter : code.parameters()) {
            parameters.add(new Primitive(parameter));
          }
          if (translation.interpret(method, parameters) instanceof Primitive(Value value)) {
            code.end(new Exit.Return(List.of(value)));
          }
        });
    return Passes.tidy(code.finish(List.of(Boxes.typeOf(result))));
  }
}
