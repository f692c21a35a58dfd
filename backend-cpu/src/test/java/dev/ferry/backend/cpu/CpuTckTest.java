package dev.ferry.backend.cpu;

import dev.ferry.tck.BackendTck;

class CpuTckTest extends BackendTck {
  @Override
  protected String selector() {
    return "cpu";
  }
}
