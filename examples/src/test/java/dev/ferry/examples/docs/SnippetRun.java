package dev.ferry.examples.docs;

import dev.ferry.Device;
import dev.ferry.Ferry;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;

/** Runs compiled snippets in a process of their own, where the files that they write do no harm. */
final class SnippetRun {
  private SnippetRun() {}

  public static void main(String[] folders) throws Exception {
    for (String folder : folders) {
      try (URLClassLoader loader = new URLClassLoader(new URL[] {Path.of(folder).toUri().toURL()});
          Device device = Ferry.open()) {
        Class<?> snippet = loader.loadClass("Snippet");
        if (snippet.getSuperclass() == Object.class) {
          call(snippet, "main");
        } else {
          set(snippet.getField("device"), device);
          set(snippet.getField("stream"), device.defaultStream());
          call(snippet, "run");
        }
        device.synchronize();
      }
    }
  }

  private static void call(Class<?> snippet, String name) throws ReflectiveOperationException {
    Constructor<?> constructor = snippet.getDeclaredConstructor();
    Method method = snippet.getDeclaredMethod(name);
    constructor.setAccessible(true);
    method.setAccessible(true);
    method.invoke(constructor.newInstance());
  }

  private static void set(Field field, Object value) throws IllegalAccessException {
    field.setAccessible(true);
    field.set(null, value);
  }
}
