package dev.ferry.compiler.front;

import static java.util.Objects.requireNonNull;

import dev.ferry.DeviceArray;
import dev.ferry.compiler.front.Operand.Box;
import dev.ferry.compiler.front.Operand.Closure;
import dev.ferry.compiler.front.Operand.DeviceData;
import dev.ferry.compiler.front.Operand.Null;
import dev.ferry.compiler.front.Operand.Outside;
import dev.ferry.compiler.front.Operand.Primitive;
import dev.ferry.compiler.front.Source.Way;
import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.compiler.ir.Element;
import dev.ferry.compiler.ir.Input;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.SerializedLambda;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Collects what a kernel reads from outside itself, as the front end meets it. */
final class CaptureList {
  private final Translation translation;
  private final List<Source> sources = new ArrayList<>();
  private final List<@Nullable Object> samples = new ArrayList<>();
  private final List<Captures.Scalar> scalars = new ArrayList<>();
  private final List<Integer> arraySources = new ArrayList<>();
  private final List<Captures.Version> versions = new ArrayList<>();
  private final Map<List<Object>, Operand> members = new HashMap<>();
  private int words = Input.LAUNCH_WORDS;

  CaptureList(Translation translation) {
    this.translation = translation;
  }

  Captures finish() {
    return new Captures(sources, scalars, arraySources, versions, words);
  }

  /** Returns the value that each source had. */
  @Nullable Object[] samples() {
    return samples.toArray();
  }

  /** JShell gives a class new code under its old name when a method is entered again. */
  void noteClassFile(Class<?> type, byte[] bytes) {
    if (type.getName().startsWith("REPL.")) {
      versions.add(new Captures.Version(new WeakReference<>(type), Arrays.hashCode(bytes)));
    }
  }

  /** Returns the operand for the call's first or second lambda. */
  Operand argument(int index, Object lambda) {
    return add(Way.ARGUMENT, Source.NO_PARENT, index, null, lambda);
  }

  /** Returns the operand for a field of an earlier source's value, or for a static one. */
  Operand member(int parent, Field field) {
    List<Object> key = List.of(parent, field);
    Operand operand = members.get(key);
    if (operand == null) {
      Object value =
          Reflection.read(field, parent == Source.NO_PARENT ? null : samples.get(parent));
      boolean isNumber = field.getType().isPrimitive();
      if (isNumber && parent == Source.NO_PARENT && Modifier.isFinal(field.getModifiers())) {
        return new Primitive(Boxes.constant(requireNonNull(value)));
      }
      operand = add(Way.FIELD, parent, 0, field, value);
      operand = isNumber ? operand.parts().getFirst() : operand;
      members.put(key, operand);
    }
    return operand;
  }

  private Operand add(
      Way way, int parent, int index, @Nullable Member through, @Nullable Object value) {
    int source = sources.size();
    WeakReference<Member> member = through == null ? null : new WeakReference<>(through);
    samples.add(value);
    if (value instanceof DeviceArray<?> array) {
      Element element = ValueShape.elementOf(array.type());
      ArraySlot slot =
          new ArraySlot(
              arraySources.size(), element, array.rank(), Source.unitAxisOf(array), words, false);
      words = slot.endWord();
      arraySources.add(source);
      sources.add(new Source(way, parent, index, member, null, array.type(), slot));
      return new DeviceData(source, array.type(), slot);
    }
    WeakReference<Class<?>> type = value == null ? null : new WeakReference<>(value.getClass());
    sources.add(new Source(way, parent, index, member, type, null, null));
    if (value == null) {
      return new Null();
    }
    TypeKind content = Boxes.contentOf(value.getClass());
    if (content != TypeKind.REFERENCE) {
      scalars.add(new Captures.Scalar(source, words));
      return new Box(content, new Input(Boxes.typeOf(content), words++));
    }
    return Reflection.isSerializableLambda(value)
        ? closure(source, value)
        : new Outside(source, value.getClass());
  }

  private Operand closure(int source, Object lambda) {
    Method describer = Reflection.describer(lambda);
    SerializedLambda description = Reflection.describe(lambda, describer);
    List<Operand> captured = new ArrayList<>();
    int count = description.getCapturedArgCount();
    if (Reflection.capturingFields(lambda, count) instanceof List<Field> fields) {
      for (int i = 0; i < count; i++) {
        captured.add(add(Way.FIELD, source, 0, fields.get(i), description.getCapturedArg(i)));
      }
    } else {
      int described = ((Outside) add(Way.DESCRIPTION, source, 0, describer, description)).source();
      for (int i = 0; i < count; i++) {
        captured.add(add(Way.CAPTURE, described, i, null, description.getCapturedArg(i)));
      }
    }
    Class<?> type = lambda.getClass();
    Callee callee =
        Callee.ofHandle(
            description.getImplMethodKind(),
            translation.classes().load(ClassDesc.ofInternalName(description.getImplClass()), type),
            description.getImplMethodName(),
            MethodTypeDesc.ofDescriptor(description.getImplMethodSignature()));
    return new Closure(
        type.getInterfaces()[0], description.getFunctionalInterfaceMethodName(), callee, captured);
  }
}
