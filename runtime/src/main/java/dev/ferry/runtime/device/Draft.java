package dev.ferry.runtime.device;

import dev.ferry.runtime.memory.Block;
import dev.ferry.runtime.order.Commands;
import dev.ferry.spi.GraphNode;
import java.util.function.Supplier;

/**
 * Collects the commands of several steps, which will then be queued as one. It takes tasks if the
 * driver runs on the host, and otherwise nodes.
 */
public interface Draft {
  /** Commands that cannot be fixed in advance, and follow the others each time. */
  interface Epilogue {
    /** Gets ready, once the driver has taken the draft. A shortage here ends the draft. */
    void prepare();

    /** Queues them. */
    void issue(Commands queue);
  }

  /** Adds a command for the driver's graph. */
  void add(GraphNode node);

  /** Adds host code. It never runs twice at once. */
  void add(Runnable task);

  /**
   * Returns device memory that lasts as long as the commands do, with any contents.
   *
   * @throws dev.ferry.DeviceOutOfMemoryException if there is no room, which ends the draft
   */
  Block allocate(long byteSize);

  /** Does as {@link #allocate}, but other steps may use the same bytes before and after. */
  Block workspace(long byteSize);

  /** Returns the draft's one epilogue, which {@code factory} makes if there is none yet. */
  Epilogue epilogue(Supplier<? extends Epilogue> factory);
}
