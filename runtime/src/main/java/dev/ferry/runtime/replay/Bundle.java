package dev.ferry.runtime.replay;

import static java.util.Objects.requireNonNull;

import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.runtime.device.DeviceState;
import dev.ferry.runtime.device.Draft;
import dev.ferry.runtime.device.Work;
import dev.ferry.runtime.memory.Block;
import dev.ferry.runtime.order.Commands;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.Graph;
import dev.ferry.spi.GraphNode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The commands of several steps as one call to the driver: a graph, or on the host one task. It
 * owns the memory that they work in, so it must never run twice at once.
 */
final class Bundle {
  private static final long MIN_WORKSPACE_BYTES = 256;

  private final DeviceState device;
  private final List<Block> blocks = new ArrayList<>();
  private final Users users = new Users();
  private @Nullable Graph graph;
  private Draft.@Nullable Epilogue epilogue;
  private @Nullable Consumer<CommandQueue> call;
  private int commands;

  private Bundle(DeviceState device) {
    this.device = device;
  }

  /** Bundles work whose views are claimed, unless the driver declines or has no room. */
  static @Nullable Bundle tryMake(DeviceState device, List<Work> work) {
    Bundle bundle = new Bundle(device);
    try {
      Collector draft = bundle.new Collector();
      work.forEach(it -> it.addTo(draft));
      draft.finish();
    } catch (DeviceOutOfMemoryException e) {
      return null;
    } finally {
      if (bundle.call == null) {
        bundle.release();
      }
    }
    return bundle.call == null ? null : bundle;
  }

  /** Queues the commands, behind any earlier use. */
  void issue(Commands queue) {
    queue.launchAll(commands, requireNonNull(call));
    try {
      if (epilogue != null) {
        epilogue.issue(queue);
      }
    } finally {
      users.note(queue);
    }
  }

  /** Returns whether no command uses it any more. It asks the driver, and does not wait. */
  boolean isIdle() {
    return users.haveFinished();
  }

  void release() {
    if (graph != null) {
      device.failure().release(graph);
    }
    blocks.forEach(device.allocator()::free);
  }

  private final class Collector implements Draft {
    private final List<GraphNode> nodes = new ArrayList<>();
    private final List<Runnable> tasks = new ArrayList<>();
    private @Nullable Block workspace;

    @Override
    public void add(GraphNode node) {
      nodes.add(node);
    }

    @Override
    public void add(Runnable task) {
      tasks.add(task);
    }

    @Override
    public Block allocate(long byteSize) {
      Block block = device.allocator().unpooled(byteSize);
      blocks.add(block);
      return block;
    }

    /** Sizes are powers of two, so all the workspaces together are under twice the largest. */
    @Override
    public Block workspace(long byteSize) {
      if (workspace == null || workspace.capacity() < byteSize) {
        workspace = allocate(Long.highestOneBit(2 * Math.max(byteSize, MIN_WORKSPACE_BYTES) - 1));
      }
      return workspace;
    }

    @Override
    public Epilogue epilogue(Supplier<? extends Epilogue> factory) {
      if (epilogue == null) {
        epilogue = factory.get();
      }
      return epilogue;
    }

    void finish() {
      commands = nodes.size() + tasks.size();
      if (device.runsOnHost()) {
        Runnable all = inTurn(tasks.toArray(Runnable[]::new));
        call = queue -> queue.run(all);
        return;
      }
      Graph built =
          device
              .failure()
              .call(() -> device.driver().tryBuildGraph(List.copyOf(nodes)).orElse(null));
      if (built != null) {
        graph = built;
        if (epilogue != null) {
          epilogue.prepare();
        }
        call = queue -> queue.replay(built);
      }
    }

    private static Runnable inTurn(Runnable[] tasks) {
      return () -> {
        for (Runnable task : tasks) {
          task.run();
        }
      };
    }
  }
}
