package dev.ferry.backend.cuda;

/** A release of the CUDA driver or of NVRTC. */
record Version(int major, int minor) {
  @Override
  public String toString() {
    return major + "." + minor;
  }
}
