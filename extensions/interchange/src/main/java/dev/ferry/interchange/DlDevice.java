package dev.ferry.interchange;

import dev.ferry.DeviceInfo;

/** A {@code DLDevice} of {@code dlpack.h}: the kind of memory, and which device of that kind. */
record DlDevice(int type, int id) {
  private static final int CPU = 1;
  private static final int CUDA = 2;
  private static final int CUDA_HOST = 3;
  private static final int OPENCL = 4;

  static DlDevice of(DeviceInfo info) {
    return switch (info.backend()) {
      case "cpu" -> new DlDevice(CPU, 0);
      case "cuda" -> new DlDevice(CUDA, info.index());
      case "opencl" -> new DlDevice(OPENCL, info.index());
      default ->
          throw new UnsupportedOperationException(
              "Ferry has DLPack on cpu, cuda and opencl, but not on " + info);
    };
  }

  /** Returns whether a tensor's {@code data} is a handle, to which no offset can be added. */
  boolean hasOpaqueData() {
    return type == OPENCL;
  }

  /** OpenCL has no common numbering of devices, so there the buffer's context decides. */
  boolean canAdoptFrom(DlDevice other) {
    return isHost() ? other.isHost() : type == other.type && (type == OPENCL || id == other.id);
  }

  private boolean isHost() {
    return type == CPU || type == CUDA_HOST;
  }

  @Override
  public String toString() {
    return switch (type) {
      case CPU, CUDA_HOST -> "cpu";
      case CUDA -> "cuda:" + id;
      case OPENCL -> "opencl";
      default -> "DLPack's device type " + type;
    };
  }
}
