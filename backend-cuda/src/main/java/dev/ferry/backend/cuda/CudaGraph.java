package dev.ferry.backend.cuda;

import dev.ferry.spi.Graph;

/** An executable graph. */
record CudaGraph(Context context, long executable) implements Graph {
  /** As for a kernel, the driver may need memory, and without it queues nothing. */
  void launch(long stream) {
    Status.checkCreated(
        "cuGraphLaunch",
        context.queueStatus(() -> GraphDowncalls.cuGraphLaunch(executable, stream)));
  }

  @Override
  public void close() {
    context.release("cuGraphExecDestroy", () -> GraphDowncalls.cuGraphExecDestroy(executable));
  }
}
