package dev.ferry;

import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** Chooses the class loader in which to look for backends and the runtime. */
final class Services {
  private Services() {}

  /**
   * Uses the thread's context loader if it sees this Ferry, as a plug-in's does. Otherwise it uses
   * Ferry's own: in a fat jar or a container, the common pool's threads see no application class.
   */
  static <S> ServiceLoader<S> of(Class<S> service) {
    ClassLoader context = Thread.currentThread().getContextClassLoader();
    return ServiceLoader.load(service, sees(context, service) ? context : service.getClassLoader());
  }

  private static boolean sees(@Nullable ClassLoader loader, Class<?> type) {
    try {
      return Class.forName(type.getName(), false, loader) == type;
    } catch (ClassNotFoundException e) {
      return false;
    }
  }
}
