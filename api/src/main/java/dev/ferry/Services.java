package dev.ferry;

import java.util.Map;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** Looks for backends and the runtime, and notices those that a merged jar no longer lists. */
final class Services {
  /** The classes of Ferry's own backends, below its package, which a merged jar may rename. */
  static final Map<String, String> OWN_BACKENDS =
      Map.of(
          "cpu", "backend.cpu.CpuBackend",
          "cuda", "backend.cuda.CudaBackend",
          "opencl", "backend.opencl.OpenClBackend");

  static final String MERGING =
      "A shaded jar must merge the files in META-INF/services, as Maven's ServicesResourceTransformer"
          + " and Gradle's mergeServiceFiles() do, and keep the classes that they name.";

  private Services() {}

  static <S> ServiceLoader<S> of(Class<S> service) {
    return ServiceLoader.load(service, loaderFor(service));
  }

  /** Returns the reason if one of Ferry's own classes is present, but not listed as a service. */
  static Optional<String> unregistered(Class<?> service, String ownClass) {
    String name = Services.class.getPackageName() + "." + ownClass;
    try {
      Class<?> type = Class.forName(name, false, loaderFor(service));
      return ServiceLoader.load(service, type.getClassLoader()).stream()
              .anyMatch(provider -> provider.type() == type)
          ? Optional.empty()
          : Optional.of(
              "%s is present, but META-INF/services/%s does not list it. %s"
                  .formatted(name, service.getName(), MERGING));
    } catch (ClassNotFoundException | ServiceConfigurationError | LinkageError e) {
      // It is absent, or discovery has met the same error and reports it.
      return Optional.empty();
    }
  }

  /**
   * Uses the thread's context loader if it sees this Ferry, as a plug-in's does. Otherwise it uses
   * Ferry's own: in a fat jar or a container, the common pool's threads see no application class.
   */
  private static ClassLoader loaderFor(Class<?> service) {
    ClassLoader context = Thread.currentThread().getContextClassLoader();
    return sees(context, service) && !missesModules(context, service)
        ? context
        : service.getClassLoader();
  }

  /**
   * {@link ServiceLoader} reaches the module path only through a loader's parents. The loader of a
   * Spark task has none, and delegates by other means.
   */
  private static boolean missesModules(@Nullable ClassLoader loader, Class<?> service) {
    if (service.getModule().getLayer() != ModuleLayer.boot()) {
      return false;
    }
    for (ClassLoader each = loader; each != null; each = each.getParent()) {
      if (each == service.getClassLoader()) {
        return false;
      }
    }
    return true;
  }

  private static boolean sees(@Nullable ClassLoader loader, Class<?> type) {
    try {
      return Class.forName(type.getName(), false, loader) == type;
    } catch (ClassNotFoundException e) {
      return false;
    }
  }
}
