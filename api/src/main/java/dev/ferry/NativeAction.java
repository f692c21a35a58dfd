package dev.ferry;

/** Code that hands Ferry's arrays to a native library: see {@link Stream#interop}. */
@FunctionalInterface
public interface NativeAction {
  /**
   * Puts work on the native stream. It may not queue, wait or close through Ferry ({@link
   * dev.ferry.spec.Rules#NATIVE_2 NATIVE-2}).
   */
  void run(NativeScope scope) throws Throwable;
}
