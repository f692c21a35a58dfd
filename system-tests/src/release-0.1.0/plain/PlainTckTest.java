package plain;

import dev.ferry.tck.BackendTck;

class PlainTckTest extends BackendTck {
  @Override
  protected String selector() {
    return "plain";
  }
}
