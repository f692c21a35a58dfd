package dev.ferry.compiler.front;

import static java.util.Objects.requireNonNull;

import dev.ferry.DeviceArray;
import java.lang.classfile.TypeKind;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodType;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How to make an exception, or a part of one, from what a failed item left behind. */
sealed interface Recipe {
  /** Makes it from the words of the fault's values, and from what the launch captured. */
  @Nullable Object make(long[] values, @Nullable Object[] captured);

  /** Returns the text of these strings and recipes. */
  static Recipe join(Object... pieces) {
    List<Recipe> parts = new ArrayList<>();
    for (Object piece : pieces) {
      parts.add(piece instanceof Recipe recipe ? recipe : new Literal(piece));
    }
    return new Joined(parts);
  }

  /** A string, a box or null. */
  record Literal(@Nullable Object value) implements Recipe {
    @Override
    public @Nullable Object make(long[] values, @Nullable Object[] captured) {
      return value;
    }
  }

  /** One of the fault's values. */
  record Reported(TypeKind kind, int index) implements Recipe {
    @Override
    public Object make(long[] values, @Nullable Object[] captured) {
      return Boxes.box(kind, values[index]);
    }
  }

  /** An object from outside the kernel. */
  record Captured(int source) implements Recipe {
    @Override
    public @Nullable Object make(long[] values, @Nullable Object[] captured) {
      return captured[source];
    }
  }

  /** The label of a device array. */
  record ArrayName(int source) implements Recipe {
    @Override
    public Object make(long[] values, @Nullable Object[] captured) {
      return ((DeviceArray<?>) requireNonNull(captured[source])).name();
    }
  }

  /** The text of several things. */
  record Joined(List<Recipe> parts) implements Recipe {
    @Override
    public Object make(long[] values, @Nullable Object[] captured) {
      StringBuilder text = new StringBuilder();
      for (Recipe part : parts) {
        text.append(part.make(values, captured));
      }
      return text.toString();
    }
  }

  /** A new exception. The launch keeps its class alive, through the lambda. */
  record Construction(WeakReference<Class<?>> type, String constructor, List<Recipe> arguments)
      implements Recipe {
    static Recipe of(Class<?> type, MethodTypeDesc constructor, List<Recipe> arguments) {
      return new Construction(new WeakReference<>(type), constructor.descriptorString(), arguments);
    }

    @Override
    public Object make(long[] values, @Nullable Object[] captured) {
      Class<?> exception = requireNonNull(type.get());
      @Nullable Object[] given = new Object[arguments.size()];
      for (int i = 0; i < given.length; i++) {
        given[i] = arguments.get(i).make(values, captured);
      }
      MethodType parameters =
          MethodType.fromMethodDescriptorString(constructor, exception.getClassLoader());
      try {
        return Reflection.construct(exception, parameters.parameterArray(), given);
      } catch (RuntimeException thrownInstead) {
        return thrownInstead;
      }
    }

    @Override
    public String toString() {
      return type.get() instanceof Class<?> it ? it.getSimpleName() : "exception";
    }
  }
}
