package dev.ferry.runtime.copy;

import dev.ferry.Profile.Activity;
import dev.ferry.runtime.device.ArrayStorage;
import dev.ferry.runtime.device.DeviceState;
import dev.ferry.runtime.device.HostOperation;
import dev.ferry.runtime.device.Lane;
import dev.ferry.runtime.host.HostFill;
import dev.ferry.runtime.order.Use;
import dev.ferry.runtime.plan.CopyPlan;
import dev.ferry.runtime.profile.Recorder;
import dev.ferry.runtime.transfer.HostMoves;
import java.lang.foreign.MemorySegment;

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
      DeviceState home = from.array().home();
      home.runAside(
          queue ->
              home.transfers().move(queue, from.array().block(), to.array().block(), plan, null));
    } else if (from.isAddressable()) {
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
