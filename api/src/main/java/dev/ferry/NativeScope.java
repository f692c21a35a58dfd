package dev.ferry;

import java.util.concurrent.Callable;

/**
 * The native handles that a {@link NativeAction} may use while it runs, and no longer.
 *
 * <p>{@code Long.class} asks for the raw handle, and a class such as {@code CUstream} or {@code
 * cl_mem} for the binding's own object. A class that the backend does not offer throws {@link
 * IllegalArgumentException}, which lists those it does.
 */
public interface NativeScope {
  /**
   * Returns the device's context, which on CUDA is current. The raw handle is 0 on cpu. It does not
   * wait.
   */
  <H> H context(Class<H> type);

  /** Returns the native stream or queue. The raw handle is 0 on cpu. It does not wait. */
  <H> H stream(Class<H> type);

  /**
   * Returns the base of the allocation that holds {@code array}. Pinned arrays, and all arrays on
   * cpu, also offer {@code MemorySegment.class}. It does not wait.
   *
   * @throws IllegalArgumentException if {@code array} does not lie inside a listed array
   */
  <H> H memory(NdArray<?> array, Class<H> type);

  /**
   * Returns the distance from {@link #memory} to the first element of {@code array}. It does not
   * wait.
   *
   * @throws IllegalArgumentException if {@code array} does not lie inside a listed array
   */
  long byteOffset(NdArray<?> array);

  /**
   * Returns the device's one object of class {@code key}, such as a BLAS handle. {@code factory}
   * makes it on first use, and the device closes it after its work and before its context. It does
   * not wait for the device, but it does wait for another thread that is making the same object.
   */
  <R extends AutoCloseable> R resource(Class<R> key, Callable<R> factory);
}
