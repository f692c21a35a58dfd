package dev.ferry.compiler.front;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reaches the application's lambdas, fields and constructors, in modules that open nothing too. */
final class Reflection {
  /** Each class holds its own members, so that compiled code can refer to them weakly. */
  private static final ClassValue<Field[]> FIELDS =
      new ClassValue<>() {
        @Override
        protected Field[] computeValue(Class<?> type) {
          return type.getDeclaredFields();
        }
      };

  private static final ClassValue<Optional<Method>> WRITE_REPLACE =
      new ClassValue<>() {
        @Override
        protected Optional<Method> computeValue(Class<?> lambda) {
          for (Method method : lambda.getDeclaredMethods()) {
            if (method.getName().equals("writeReplace") && method.trySetAccessible()) {
              return Optional.of(method);
            }
          }
          return Optional.empty();
        }
      };

  private Reflection() {}

  static boolean isSerializableLambda(Object object) {
    return object instanceof Serializable
        && object.getClass().isHidden()
        && object.getClass().isSynthetic();
  }

  /** Returns the method by which a lambda describes itself, if its module lets us call it. */
  static @Nullable Method describer(Object lambda) {
    return WRITE_REPLACE.get(lambda.getClass()).orElse(null);
  }

  /** Returns where a lambda's code is, and what it captured. */
  static SerializedLambda describe(Object lambda, @Nullable Method describer) {
    try {
      if (describer != null) {
        return (SerializedLambda) describer.invoke(lambda);
      }
      // Serialization may call that method in any module, at several times the cost.
      try (Interceptor stream = new Interceptor()) {
        return stream.intercept(lambda);
      }
    } catch (ReflectiveOperationException | IOException e) {
      throw new IllegalStateException("The lambda " + lambda + " does not describe itself", e);
    }
  }

  /**
   * Returns the fields in which the JDK keeps a lambda's captures, or null if they are out of
   * reach. They are quicker to read at each call than a description is to make.
   */
  static @Nullable List<Field> capturingFields(Object lambda, int count) {
    List<Field> fields = new ArrayList<>();
    while (fields.size() < count) {
      Field field = field(lambda.getClass(), "arg$" + (fields.size() + 1));
      if (field == null || !field.trySetAccessible()) {
        return null;
      }
      fields.add(field);
    }
    return fields;
  }

  /** Returns the field that {@code owner} has or inherits, unless it is one of the JDK's. */
  static @Nullable Field field(@Nullable Class<?> owner, String name) {
    if (owner == null || ClassFiles.isJdk(owner)) {
      return null;
    }
    for (Field field : FIELDS.get(owner)) {
      if (field.getName().equals(name)) {
        return field;
      }
    }
    for (Class<?> face : owner.getInterfaces()) {
      if (field(face, name) instanceof Field field) {
        return field;
      }
    }
    return field(owner.getSuperclass(), name);
  }

  static @Nullable Object read(Field accessible, @Nullable Object object) {
    try {
      return accessible.get(object);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Makes a record or an exception, as the kernel's own code asked. */
  static Object construct(Class<?> type, Class<?>[] parameters, @Nullable Object[] arguments) {
    try {
      Constructor<?> constructor = type.getDeclaredConstructor(parameters);
      if (!constructor.trySetAccessible()) {
        constructor = forSerialization(constructor);
      }
      return constructor.newInstance(arguments);
    } catch (ReflectiveOperationException e) {
      Throwables.throwIfUnchecked(e.getCause() == null ? e : e.getCause());
      throw new IllegalStateException("A " + type.getName() + " cannot be made", e);
    }
  }

  /**
   * The JDK gives libraries that rebuild objects from their data this way to call a constructor.
   * javac warns wherever the class is named, and nothing turns that warning off.
   */
  private static Constructor<?> forSerialization(Constructor<?> constructor)
      throws ReflectiveOperationException {
    Class<?> factory = Class.forName("sun.reflect.ReflectionFactory");
    return (Constructor<?>)
        factory
            .getMethod("newConstructorForSerialization", Class.class, Constructor.class)
            .invoke(
                factory.getMethod("getReflectionFactory").invoke(null),
                constructor.getDeclaringClass(),
                constructor);
  }

  private static final class Interceptor extends ObjectOutputStream {
    private @Nullable Object seen;

    Interceptor() throws IOException {
      super(OutputStream.nullOutputStream());
      enableReplaceObject(true);
    }

    SerializedLambda intercept(Object lambda) throws IOException {
      writeObject(lambda);
      return (SerializedLambda) requireNonNull(seen);
    }

    @Override
    protected @Nullable Object replaceObject(Object object) {
      seen = object;
      return null;
    }
  }
}
