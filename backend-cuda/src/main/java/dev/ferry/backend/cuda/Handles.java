package dev.ferry.backend.cuda;

import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;

/** Converts between raw handles and JCuda's objects, which hide them. */
final class Handles {
  private Handles() {}

  /** Returns the handle in an object that a JCuda call has filled in. */
  static long raw(NativePointerObject object) {
    return new Reader(object).value();
  }

  /** Returns the address in a pointer, which may have an offset. */
  static long address(CUdeviceptr pointer) {
    return new PointerReader(pointer).value();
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

  private static final class PointerReader extends Pointer {
    PointerReader(Pointer pointer) {
      super(pointer);
    }

    long value() {
      return getNativePointer() + getByteOffset();
    }
  }
}
