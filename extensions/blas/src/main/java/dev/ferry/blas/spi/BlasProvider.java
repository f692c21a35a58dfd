package dev.ferry.blas.spi;

import dev.ferry.DeviceInfo;

/**
 * Offers a native library for one backend's devices. {@link java.util.ServiceLoader} finds it, with
 * the class loader of this interface. Providers from other jars are asked before Ferry's own.
 */
public interface BlasProvider {
  /** Returns the name of the backend whose devices it serves, such as "cuda". */
  String backend();

  /**
   * Returns the library for {@code device}, which need not be open. It is called for each {@code
   * Blas.of}, so it should keep what it has loaded. It does not wait for the device.
   *
   * @throws UnsupportedOperationException with a sentence on why there is none, and what to do
   */
  Library load(DeviceInfo device);
}
