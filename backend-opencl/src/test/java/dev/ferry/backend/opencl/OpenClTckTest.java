package dev.ferry.backend.opencl;

import dev.ferry.tck.BackendTck;

/** Every rule, on the first OpenCL device. */
class OpenClTckTest extends BackendTck {
  @Override
  protected String selector() {
    return "opencl";
  }
}
