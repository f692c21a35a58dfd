package org.example.toy;

import dev.ferry.tck.BackendTck;

class ToyTckTest extends BackendTck {
  @Override
  protected String selector() {
    return "toy";
  }
}
