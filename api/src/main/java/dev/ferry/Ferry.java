package dev.ferry;

import static java.util.Objects.requireNonNull;

import dev.ferry.internal.Engine;
import dev.ferry.spi.Backend;
import java.util.List;

/**
 * Finds backends and opens devices.
 *
 * <p>A selector is a backend's name, {@code name:index}, or a comma list of those in order of
 * preference; case and spaces do not matter. Blank or {@code auto} means a CUDA GPU, else another
 * backend's GPU, else {@code cpu}, and {@code gpu} means the same but never {@code cpu} ({@link
 * dev.ferry.spec.Rules#SELECT_1 SELECT-1}). With no index, the launcher's node-local rank picks the
 * device ({@link dev.ferry.spec.Rules#SELECT_4 SELECT-4}).
 *
 * <p>Each method that takes a selector throws {@link BackendUnavailableException} if nothing that
 * it names can be used, and {@link IllegalArgumentException} if it, a {@code ferry.*} property or a
 * launcher's variable is malformed.
 */
public final class Ferry {
  private Ferry() {}

  /**
   * Opens the device that {@code -Dferry.backend}, else {@code FERRY_BACKEND}, selects. It does not
   * wait.
   */
  public static Device open() {
    return open(DeviceOptions.defaults());
  }

  /** Opens the device that {@link #open()} would, with {@code options}. It does not wait. */
  public static Device open(DeviceOptions options) {
    return open(Settings.selector(), options);
  }

  /**
   * Opens the device that {@code selector} names, such as "cuda", "opencl:1" or "cuda,cpu". It does
   * not wait.
   */
  public static Device open(String selector) {
    return open(selector, DeviceOptions.defaults());
  }

  /** Opens the device that {@code selector} names, with {@code options}. It does not wait. */
  public static Device open(String selector, DeviceOptions options) {
    requireNonNull(options, "options");
    return selection().first(selector, choice -> choice.open(options));
  }

  /**
   * Opens device {@code index} of a backend that need not be registered as a service. It does not
   * wait.
   */
  public static Device open(Backend backend, int index, DeviceOptions options) {
    requireNonNull(options, "options");
    return Choice.of(Provider.of(backend), index, LocalRank.of(System.getenv())).open(options);
  }

  /** Returns the device that {@link #open()} would open, without opening it. It does not wait. */
  public static DeviceInfo select() {
    return select(Settings.selector());
  }

  /** Returns the device that {@code selector} names, without opening it. It does not wait. */
  public static DeviceInfo select(String selector) {
    return selection().first(selector, Choice::info);
  }

  /**
   * Returns every backend on the class or module path, usable or not, sorted by name. It does not
   * wait.
   */
  public static List<BackendInfo> backends() {
    return List.copyOf(Provider.discover());
  }

  /** Returns Ferry's version, such as "0.2.0". It does not wait. */
  public static String version() {
    return Engine.readVersion(name -> Ferry.class.getResourceAsStream(name));
  }

  private static Selection selection() {
    return new Selection(Provider.discover(), LocalRank.of(System.getenv()));
  }
}
