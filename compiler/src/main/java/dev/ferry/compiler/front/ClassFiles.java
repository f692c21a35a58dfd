package dev.ferry.compiler.front;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.MethodModel;
import java.lang.classfile.attribute.CodeAttribute;
import java.lang.constant.ClassDesc;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The classes that one translation reads, and the JVM's rules for finding a method among them. */
final class ClassFiles {
  /** The JDK's are large, and never change. */
  private static final Map<Class<?>, byte[]> JDK_BYTES = new ConcurrentHashMap<>();

  private final Translation translation;
  private final Map<Class<?>, ClassModel> models = new HashMap<>();
  private final IdentityHashMap<MethodModel, MethodCode> codes = new IdentityHashMap<>();

  ClassFiles(Translation translation) {
    this.translation = translation;
  }

  static boolean isJdk(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    return loader == null || loader == ClassLoader.getPlatformClassLoader();
  }

  /** Returns the class file, which is empty if its loader does not give it out. */
  static byte[] bytesOf(Class<?> type) {
    String name = "/" + type.getName().replace('.', '/') + ".class";
    try (InputStream file = type.getResourceAsStream(name)) {
      return file == null ? new byte[0] : file.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the class that the code of {@code user} means by {@code name}. */
  Class<?> load(ClassDesc name, Class<?> user) {
    String descriptor = name.descriptorString().replace('/', '.');
    String binary = name.isArray() ? descriptor : descriptor.substring(1, descriptor.length() - 1);
    try {
      return Class.forName(binary, false, user.getClassLoader());
    } catch (ClassNotFoundException | LinkageError e) {
      throw translation.refuse("use " + binary + ", which cannot be loaded", "Add it to the path");
    }
  }

  ClassModel model(Class<?> type) {
    ClassModel model = models.get(type);
    if (model == null) {
      byte[] bytes =
          isJdk(type) ? JDK_BYTES.computeIfAbsent(type, ClassFiles::bytesOf) : bytesOf(type);
      if (bytes.length == 0) {
        throw translation.refuse(
            "use " + type.getName() + ", because its class loader does not give out its class file",
            "Put the code in a class that is loaded from a file or a jar");
      }
      translation.captures().noteClassFile(type, bytes);
      model = ClassFile.of().parse(bytes);
      models.put(type, model);
    }
    return model;
  }

  /** Returns the code that {@code type} has or inherits for a call, if it has any. */
  @Nullable MethodCode find(Class<?> type, Callee callee) {
    Set<Class<?>> interfaces = new LinkedHashSet<>();
    for (Class<?> at = type; at != null && at != Object.class; at = at.getSuperclass()) {
      if (declared(at, callee) instanceof MethodCode code) {
        return code;
      }
      addInterfaces(at, interfaces);
    }
    MethodCode best = null;
    for (Class<?> face : interfaces) {
      if (declared(face, callee) instanceof MethodCode code
          && !code.has(Modifier.STATIC | Modifier.PRIVATE)
          && (best == null || best.owner().isAssignableFrom(face))) {
        best = code;
      }
    }
    return best;
  }

  private static void addInterfaces(Class<?> type, Set<Class<?>> interfaces) {
    for (Class<?> face : type.getInterfaces()) {
      if (!isJdk(face) && interfaces.add(face)) {
        addInterfaces(face, interfaces);
      }
    }
  }

  /** Returns the code that {@code type} itself has for a call, if it has any. */
  @Nullable MethodCode declared(Class<?> type, Callee callee) {
    ClassModel model = model(type);
    String descriptor = callee.type().descriptorString();
    for (MethodModel method : model.methods()) {
      if (method.methodName().equalsString(callee.name())
          && method.methodType().equalsString(descriptor)
          && method.findAttribute(Attributes.code()).orElse(null) instanceof CodeAttribute code) {
        return codes.computeIfAbsent(
            method, _ -> new MethodCode(type, fileOf(model), method, code));
      }
    }
    return null;
  }

  private static String fileOf(ClassModel model) {
    return model
        .findAttribute(Attributes.sourceFile())
        .map(source -> source.sourceFile().stringValue())
        .orElse(model.thisClass().asInternalName());
  }
}
