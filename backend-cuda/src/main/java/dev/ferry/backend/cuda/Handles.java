package dev.ferry.backend.cuda;

import jcuda.NativePointerObject;
import jcuda.driver.CUdeviceptr;

/** Converts between raw handles and JCuda's objects, which hide them. */
final class Handles {
  private Handles() {}

  /** Returns the handle in an object that a JCuda call has filled in. */
  static long raw(NativePointerObject object) {
    return new Reader(object).value();
  }

  static CUdeviceptr pointer(long address) {
    return new CUdeviceptr().withByteOffset(address);
  }

  private static final class Reader extends NativePointerObject {
    Reader(NativePointerObject object) {
      super(object);
    }

    long value() {
      return getNativePointer();
    }
  }
}
