package dev.ferry.runtime.copy;

import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.Profile.Activity;
import dev.ferry.runtime.device.ArrayStorage;
import dev.ferry.runtime.device.DeviceState;
import dev.ferry.runtime.device.HostOperation;
import dev.ferry.runtime.device.Lane;
import dev.ferry.runtime.host.HostFill;
import dev.ferry.runtime.memory.Block;
import dev.ferry.runtime.order.Use;
import dev.ferry.runtime.plan.CopyPlan;
import dev.ferry.runtime.profile.Recorder;
import dev.ferry.runtime.transfer.HostMoves;
import dev.ferry.spi.Memory;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.function.BiConsumer;

/**
 * Copies and fills that touch another device's array (COPY-5), or pinned bytes wrapped as plain
 * memory (COPY-4). They finish before the call returns, so they pass the stream by, apart from the
 * events that it waits for: each device's share runs on a side queue.
 */
final class Detached {
  private static final long RELAY_BYTES = 8 << 20;

  private Detached() {}

  static void copy(Lane lane, Side from, Side to, Activity activity, String name) {
    CopyPlan plan = CopyPlan.between(from.shape(), to.shape());
    if (!from.isPlainToCaller() || !to.isPlainToCaller()) {
      lane.timeline().gate().await();
    }
    HostOperation operation = new HostOperation();
    add(operation, from, Use.READ);
    add(operation, to, Lane.writing(to.shape()));
    run(lane, operation, () -> move(from, to, plan), activity, name, plan.byteSize());
  }

  static void fill(Lane lane, Side target, CopyPlan plan, byte[] pattern, String name) {
    if (!target.isPlainToCaller()) {
      lane.timeline().gate().await();
    }
    HostOperation operation = new HostOperation();
    add(operation, target, Lane.writing(target.shape()));
    DeviceState home = target.array().home();
    Runnable work =
        target.isAddressable()
            ? () -> HostFill.fill(target.segment(), plan, pattern)
            : () ->
                home.runAside(
                    queue -> home.transfers().fill(queue, target.array().block(), plan, pattern));
    run(lane, operation, work, Activity.FILL, name, plan.byteSize());
  }

  private static void add(HostOperation operation, Side side, Use use) {
    if (side.storage() != null) {
      operation.add(side.array(), side.shape().byteOffset(), side.shape().byteEnd(), use);
    }
  }

  private static void run(
      Lane lane,
      HostOperation operation,
      Runnable work,
      Activity activity,
      String name,
      long bytes) {
    operation.start();
    long startNanos = System.nanoTime();
    try (operation) {
      work.run();
      operation.complete();
    }
    lane.device().timelines().count(activity, bytes);
    Recorder recorder = lane.device().recorder();
    if (recorder != null) {
      recorder.addFinished(lane.timeline(), activity, name, bytes, startNanos);
    }
  }

  private static void move(Side from, Side to, CopyPlan plan) {
    if (from.isAddressable() && to.isAddressable()) {
      HostMoves.move(from.segment(), to.segment(), plan);
    } else if (from.storage() != null
        && to.storage() != null
        && from.array().home() == to.array().home()) {
      move(from, from.array().block(), to.array().block(), plan);
    } else if (!tryDirectly(from, to, plan)) {
      stage(from, to, plan);
    }
  }

  /** Has one device's driver copy to or from the other's pinned or device memory by itself. */
  private static boolean tryDirectly(Side from, Side to, CopyPlan plan) {
    return from.storage() != null
        && to.storage() != null
        && (tryReaching(to, from, (own, other) -> move(to, other, own, plan))
            || tryReaching(from, to, (own, other) -> move(from, own, other, plan)));
  }

  private static boolean tryReaching(Side worker, Side remote, BiConsumer<Block, Block> copy) {
    if (worker.isAddressable() || (remote.isOnDevice() && remote.isAddressable())) {
      return false;
    }
    DeviceState home = worker.array().home();
    Block block = remote.array().block();
    Optional<Memory> reached;
    try {
      reached = home.failure().call(() -> home.driver().tryReach(block.memory()));
    } catch (DeviceOutOfMemoryException e) {
      return false;
    }
    try {
      reached.ifPresent(memory -> copy.accept(worker.array().block(), block.through(memory)));
    } finally {
      reached.ifPresent(home.failure()::release);
    }
    return reached.isPresent();
  }

  private static void move(Side worker, Block source, Block target, CopyPlan plan) {
    DeviceState home = worker.array().home();
    home.runAside(queue -> home.transfers().move(queue, source, target, plan, null));
  }

  private static void stage(Side from, Side to, CopyPlan plan) {
    if (from.isAddressable()) {
      upload(from.segment(), to.array(), plan);
    } else if (to.isAddressable()) {
      download(from.array(), to.segment(), plan);
    } else {
      HostMoves.relay(
          plan,
          RELAY_BYTES,
          (piece, buffer) -> download(from.array(), buffer, piece),
          (piece, buffer) -> upload(buffer, to.array(), piece));
    }
  }

  static void upload(MemorySegment source, ArrayStorage target, CopyPlan plan) {
    DeviceState home = target.home();
    home.runAside(queue -> home.transfers().staged().upload(queue, source, target.block(), plan));
  }

  static void download(ArrayStorage source, MemorySegment target, CopyPlan plan) {
    DeviceState home = source.home();
    home.runAside(queue -> home.transfers().staged().download(queue, source.block(), target, plan));
  }
}
