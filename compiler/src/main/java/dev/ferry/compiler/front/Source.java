package dev.ferry.compiler.front;

import static java.util.Objects.requireNonNull;

import dev.ferry.DataType;
import dev.ferry.DeviceArray;
import dev.ferry.compiler.ir.ArraySlot;
import java.lang.invoke.SerializedLambda;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/**
 * Where a launch finds one thing from outside the kernel, and what the compiled code expects of it.
 * It holds the application's classes weakly, because the code may outlive them.
 *
 * @param parent the index of the source whose value this one is read from
 * @param index which of the call's lambdas, or which of a lambda's captures
 * @param member the field, or the method by which a lambda describes itself
 * @param type the value's class, or null if the value is null or is a device array
 * @param slot where the program expects a device array of {@code elements}
 */
record Source(
    Way way,
    int parent,
    int index,
    @Nullable WeakReference<Member> member,
    @Nullable WeakReference<Class<?>> type,
    @Nullable DataType<?> elements,
    @Nullable ArraySlot slot) {
  static final int NO_PARENT = -1;

  /** How the value is read. */
  enum Way {
    ARGUMENT,
    DESCRIPTION,
    CAPTURE,
    FIELD
  }

  /** Reads the value, given those of the earlier sources and the call's lambdas. */
  @Nullable Object read(@Nullable Object[] earlier, Object lambda, @Nullable Object combiner) {
    Object from = parent == NO_PARENT ? null : earlier[parent];
    return switch (way) {
      case ARGUMENT -> index == 0 ? lambda : combiner;
      case DESCRIPTION ->
          Reflection.describe(requireNonNull(from), member == null ? null : (Method) member.get());
      case CAPTURE -> ((SerializedLambda) requireNonNull(from)).getCapturedArg(index);
      case FIELD -> Reflection.read((Field) requireNonNull(requireNonNull(member).get()), from);
    };
  }

  /** Returns whether the compiled code suits this value. */
  boolean admits(@Nullable Object value) {
    if (slot != null) {
      return value instanceof DeviceArray<?> array
          && array.type() == elements
          && array.rank() == slot.rank()
          && unitAxisOf(array) == slot.unitAxis();
    }
    return value == null ? type == null : type != null && type.refersTo(value.getClass());
  }

  /** Returns the last axis whose stride is 1, preferring one of several elements, or -1. */
  static int unitAxisOf(DeviceArray<?> array) {
    int found = -1;
    for (int axis = array.rank() - 1; axis >= 0; axis--) {
      if (array.stride(axis) == 1) {
        if (array.extent(axis) > 1) {
          return axis;
        }
        found = Math.max(found, axis);
      }
    }
    return found;
  }
}
