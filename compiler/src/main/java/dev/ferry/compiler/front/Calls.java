package dev.ferry.compiler.front;

import static java.util.Objects.requireNonNull;

import dev.ferry.DeviceMath;
import dev.ferry.NdArray;
import dev.ferry.compiler.front.Callee.Dispatch;
import dev.ferry.compiler.front.Operand.Box;
import dev.ferry.compiler.front.Operand.Closure;
import dev.ferry.compiler.front.Operand.DeviceData;
import dev.ferry.compiler.front.Operand.Outside;
import dev.ferry.compiler.front.Operand.Probes;
import dev.ferry.compiler.front.Operand.Text;
import dev.ferry.compiler.front.Operand.Thrown;
import dev.ferry.compiler.front.Operand.Unset;
import java.lang.classfile.TypeKind;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;

/** Finds the code that a call runs, and follows the call into it. */
final class Calls {
  private final Translation translation;
  private final References references;

  Calls(Translation translation) {
    this.translation = translation;
    references = new References(translation);
  }

  /** Returns the result of a call. A receiver is the first argument. */
  Operand call(Callee callee, List<Operand> arguments) {
    if (translation.code().current() == null) {
      return new Unset();
    }
    return switch (callee.dispatch()) {
      case STATIC -> callStatic(callee, arguments);
      case NEW -> construct(callee, arguments);
      case VIRTUAL, SPECIAL ->
          translation.dereference(
              arguments.getFirst(),
              receiver -> callOn(receiver, callee, arguments.subList(1, arguments.size())));
    };
  }

  private Operand callStatic(Callee callee, List<Operand> arguments) {
    if (callee.name().equals("$jacocoInit")) {
      return new Probes();
    }
    if (ClassFiles.isJdk(callee.owner()) || callee.owner() == DeviceMath.class) {
      return new Library(translation).call(callee, arguments);
    }
    if (callee.owner().isInterface() && callee.owner().getPackageName().equals("dev.ferry")) {
      throw translation.refuse("call " + callee, "Call it before the kernel");
    }
    return translation.functions().call(find(callee.owner(), callee), arguments);
  }

  private Operand construct(Callee callee, List<Operand> arguments) {
    Class<?> type = callee.owner();
    references.checkCanMake(type);
    if (type.isRecord()) {
      return translation.interpret(find(type, callee), prepend(Fields.blank(type), arguments));
    }
    List<Operand> boxed = references.boxed(arguments, callee.type());
    if (type == StringBuilder.class) {
      boolean isCapacity = boxed.isEmpty() || boxed.getFirst() instanceof Box;
      return new Text("", isCapacity ? List.of() : boxed, true);
    }
    return new Thrown(type, callee.type(), boxed);
  }

  private Operand callOn(Operand receiver, Callee callee, List<Operand> arguments) {
    Class<?> type = requireNonNull(References.classOf(receiver));
    if (receiver instanceof DeviceData array) {
      return new DeviceArrays(translation, array).call(callee, arguments);
    } else if (receiver instanceof Closure closure && isItsMethod(closure, callee)) {
      return callClosure(closure, callee, arguments);
    } else if (receiver instanceof Box) {
      Callee own = new Callee(Dispatch.SPECIAL, type, callee.name(), callee.type());
      return new Library(translation).call(own, prepend(receiver, arguments));
    } else if (receiver instanceof Text text) {
      return append(text, callee, arguments);
    }
    checkReceiver(receiver, type, callee);
    // A private method is called like a virtual one, but nothing overrides it.
    boolean isFixed =
        callee.dispatch() == Dispatch.SPECIAL
            || (!ClassFiles.isJdk(callee.owner())
                && translation.classes().declared(callee.owner(), callee)
                    instanceof MethodCode named
                && named.has(Modifier.PRIVATE));
    return translation.interpret(
        find(isFixed ? callee.owner() : type, callee), prepend(receiver, arguments));
  }

  /** A lambda's interface may have other methods, but those have code or belong to Object. */
  private boolean isItsMethod(Closure closure, Callee callee) {
    return closure.method().equals(callee.name())
        && (ClassFiles.isJdk(closure.face())
            || translation.classes().find(closure.face(), callee) == null);
  }

  private void checkReceiver(Operand receiver, Class<?> type, Callee callee) {
    if (type.isHidden()) {
      throw translation.refuse(
          "call a captured lambda that is not serializable",
          "Give it an interface that extends Serializable, such as Term1");
    } else if (NdArray.class.isAssignableFrom(type)) {
      throw translation.refuse(
          "use a host array", "Copy it to a DeviceArray first, with device.copyOf(array)");
    } else if (Enum.class.isAssignableFrom(type)) {
      throw translation.refuseEnum();
    } else if (type == String.class) {
      throw translation.refuseText();
    } else if (type.isArray()) {
      throw translation.refuse("call " + callee.name() + " on an array", "Write a loop");
    } else if (ClassFiles.isJdk(type)
        || receiver instanceof Thrown
        || (receiver instanceof Outside
            && type.getName().startsWith("dev.ferry.runtime.Runtime"))) {
      throw new Library(translation).refuse(callee);
    }
  }

  private Operand callClosure(Closure closure, Callee site, List<Operand> arguments) {
    Callee target = closure.callee();
    List<TypeKind> wanted = target.argumentKinds();
    List<Operand> all = new ArrayList<>(closure.parts());
    // What a lambda captured from outside arrives in boxes.
    for (int i = 0; i < all.size(); i++) {
      all.set(i, references.adapt(all.get(i), wanted.get(i), wanted.get(i)));
    }
    for (int i = 0; i < arguments.size(); i++) {
      TypeKind given = TypeKind.from(site.type().parameterType(i));
      all.add(references.adapt(arguments.get(i), given, wanted.get(all.size())));
    }
    return references.adapt(call(target, all), target.resultKind(), site.resultKind());
  }

  /** The JDK, Kotlin and Scala join the text of a message with a StringBuilder. */
  private Operand append(Text text, Callee callee, List<Operand> arguments) {
    if (callee.name().equals("toString")) {
      return new Text(text.literal(), text.parts(), false);
    }
    if (!callee.name().equals("append") || arguments.size() != 1) {
      throw translation.refuseText();
    }
    return new Text("", prepend(text, references.boxed(arguments, callee.type())), true);
  }

  private MethodCode find(Class<?> type, Callee callee) {
    MethodCode code = translation.classes().find(type, callee);
    if (code == null || ClassFiles.isJdk(code.owner())) {
      throw new Library(translation).refuse(callee);
    }
    return code;
  }

  private static List<Operand> prepend(Operand first, List<Operand> rest) {
    List<Operand> all = new ArrayList<>(rest);
    all.addFirst(first);
    return all;
  }
}
