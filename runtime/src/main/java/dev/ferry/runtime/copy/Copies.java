package dev.ferry.runtime.copy;

import dev.ferry.DeviceException;
import dev.ferry.Profile.Activity;
import dev.ferry.internal.Shape;
import dev.ferry.internal.Storage;
import dev.ferry.internal.View;
import dev.ferry.runtime.device.ArrayStorage;
import dev.ferry.runtime.device.DeviceState;
import dev.ferry.runtime.device.Lane;
import dev.ferry.runtime.device.PinnedStorage;
import dev.ferry.runtime.memory.Allocation;
import dev.ferry.runtime.memory.Block;
import dev.ferry.runtime.order.Commands;
import dev.ferry.runtime.order.Use;
import dev.ferry.runtime.plan.CopyPlan;
import dev.ferry.runtime.transfer.HostMoves;
import dev.ferry.runtime.transfer.Merger;
import dev.ferry.runtime.transfer.Transfers;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import jdk.jfr.FlightRecorder;

/** Checks a copy, and picks its way by where its two sides lie. */
public final class Copies {
  private static final String OTHER_DEVICE = "the other device of the copy";

  private Copies() {}

  /** Copies {@code source} to {@code target} on a stream (COPY-1 to COPY-5). */
  public static void copy(Lane lane, View<?, ?, ?> source, View<?, ?, ?> target) {
    lane.checkUsable();
    check(source, target);
    if (FlightRecorder.isInitialized()) {
      CopyEvent event = new CopyEvent();
      event.begin();
      route(lane, source, target);
      event.commit(lane.timeline().name(), activity(source, target), source, target);
    } else {
      route(lane, source, target);
    }
  }

  static void check(View<?, ?, ?> source, View<?, ?, ?> target) {
    source.checkReadable();
    target.checkWritable();
    if (source.type() != target.type() || !source.shape().hasExtentsOf(target.shape())) {
      throw mismatch(source, target);
    }
  }

  /** Throws unless this thread may copy from {@code source} to {@code device}. */
  public static void checkSource(DeviceState device, View<?, ?, ?> source) {
    source.checkReadable();
    try {
      var _ = Side.of(source);
    } catch (DeviceException e) {
      throw device.explain(e, OTHER_DEVICE);
    }
  }

  private static IllegalArgumentException mismatch(View<?, ?, ?> source, View<?, ?, ?> target) {
    return new IllegalArgumentException(
        "copy needs equal types and extents, but the source '%s' is %s%s and the target '%s' is %s%s%s"
            .formatted(
                source.name(),
                source.type(),
                Arrays.toString(source.extents()),
                target.name(),
                target.type(),
                Arrays.toString(target.extents()),
                remedy(source, target)));
  }

  private static String remedy(View<?, ?, ?> source, View<?, ?, ?> target) {
    if (source.byteSize() != target.byteSize()) {
      return Arrays.equals(source.extents(), target.extents())
          ? ". To cast the values use convert"
          : "";
    }
    return source.type() == target.type()
        ? ". Reshape or transpose one of them"
        : ". To cast the values use convert, and to copy the bits reinterpret one of them";
  }

  private static void route(Lane lane, View<?, ?, ?> source, View<?, ?, ?> target) {
    if (source.storage() instanceof ArrayStorage from
        && target.storage() instanceof ArrayStorage to
        && from.home() == lane.device()
        && to.home() == lane.device()
        && (lane.device().runsOnHost() || !(from.block().isPinned() && to.block().isPinned()))) {
      if (source.length() > 0) {
        queued(lane, source, from.allocation(), target, to.allocation());
      }
      return;
    }
    try {
      routeBySides(lane, source, target);
    } catch (DeviceException e) {
      throw lane.device().explain(e, OTHER_DEVICE);
    }
  }

  private static void routeBySides(Lane lane, View<?, ?, ?> source, View<?, ?, ?> target) {
    Side from = Side.of(source);
    Side to = Side.of(target);
    if (source.length() == 0) {
      return;
    }
    Activity activity = activity(source, target);
    String name = name(source, target);
    if (from.isForeignTo(lane.device()) || to.isForeignTo(lane.device())) {
      Detached.copy(lane, from, to, activity, name);
    } else {
      withHost(lane, from, to, activity, name);
    }
  }

  /** The fast path: both sides are this device's, and the caller waits for nothing. */
  private static void queued(
      Lane lane, View<?, ?, ?> source, Allocation from, View<?, ?, ?> target, Allocation to) {
    Shape sourceShape = source.shape();
    Shape targetShape = target.shape();
    Transfers transfers = lane.device().transfers();
    boolean overlap = from == to && sourceShape.overlaps(targetShape);
    Allocation aside =
        overlap ? transfers.asideFor(CopyPlan.between(sourceShape, targetShape)) : null;
    try {
      lane.begin();
      try {
        lane.use(from, sourceShape, Use.READ);
        lane.use(to, targetShape, Lane.writing(targetShape));
        if (aside != null) {
          lane.use(aside, Shape.line(1, 0, aside.byteSize()), Use.OVERWRITE);
        }
        Block a = from.block();
        Block b = to.block();
        long bytes = sourceShape.byteSize();
        boolean isOneRun = !overlap && sourceShape.sharesLayoutWith(targetShape);
        boolean merges = isOneRun && Merger.suits(a, b, bytes);
        if (merges && a.isPinned()) {
          lane.askAboutSource();
        }
        lane.register();
        if (merges) {
          lane.onQueue();
          lane.merger()
              .copy(a, sourceShape.byteOffset(), b, targetShape.byteOffset(), bytes, lane.source());
        } else if (isOneRun && transfers.isOneCommand(a, b, bytes)) {
          lane.onQueue()
              .copy(
                  a.memory(),
                  sourceShape.byteOffset(),
                  b.memory(),
                  targetShape.byteOffset(),
                  bytes);
        } else {
          CopyPlan plan = CopyPlan.between(sourceShape, targetShape);
          transfers.move(lane.onQueue(), a, b, plan, aside == null ? null : aside.block());
        }
        lane.finish(activity(source, target), name(source, target), bytes);
      } finally {
        lane.end();
      }
    } finally {
      if (aside != null) {
        aside.close();
      }
    }
  }

  /** One side is plain memory, or both are pinned, so the host may have to do some of the work. */
  private static void withHost(Lane lane, Side from, Side to, Activity activity, String name) {
    CopyPlan plan = CopyPlan.between(from.shape(), to.shape());
    Transfers transfers = lane.device().transfers();
    lane.begin();
    try {
      if (from.storage() != null) {
        lane.use(from.array().allocation(), from.shape(), Use.READ);
      }
      if (to.storage() != null) {
        lane.use(to.array().allocation(), to.shape(), Lane.writing(to.shape()));
      }
      if (from.isAddressable() && to.isAddressable()) {
        lane.allowHost();
      }
      lane.register();
      if (!to.isAddressable()) {
        upload(lane, from.segment(), to.array().block(), plan);
      } else if (!from.isAddressable()) {
        transfers.staged().download(lane.onQueue(), from.array().block(), to.segment(), plan);
      } else if (to.storage() == null || lane.isReady()) {
        lane.onHost();
        HostMoves.move(from.segment(), to.segment(), plan);
      } else if (from.storage() != null) {
        transfers.move(lane.onQueue(), from.array().block(), to.array().block(), plan, null);
      } else {
        copyIntoBusy(lane, from, to, plan);
      }
      lane.finish(activity, name, plan.byteSize());
    } finally {
      lane.end();
    }
  }

  private static void upload(Lane lane, MemorySegment source, Block target, CopyPlan plan) {
    Commands queue = lane.onQueue();
    if (plan.rank() == 0 && lane.merger().suitsUpload(plan.runBytes())) {
      lane.merger()
          .upload(source, plan.sourceOffset(), target, plan.targetOffset(), plan.runBytes());
    } else {
      lane.device().transfers().staged().upload(queue, source, target, plan);
    }
  }

  /** Staging costs a second copy, which is worth it to spare a small upload the wait. */
  private static void copyIntoBusy(Lane lane, Side from, Side to, CopyPlan plan) {
    Transfers transfers = lane.device().transfers();
    if (transfers.canDefer(to.array().block(), plan)) {
      transfers.defer(lane.onQueue(), from.segment(), to.array().block(), plan);
    } else {
      lane.onHost();
      HostMoves.move(from.segment(), to.segment(), plan);
    }
  }

  private static boolean isOnDevice(View<?, ?, ?> view) {
    return view.storage() instanceof ArrayStorage storage && !(storage instanceof PinnedStorage);
  }

  static Activity activity(View<?, ?, ?> source, View<?, ?, ?> target) {
    if (isOnDevice(source)) {
      return isOnDevice(target) ? Activity.DEVICE_COPY : Activity.DOWNLOAD;
    }
    return isOnDevice(target) ? Activity.UPLOAD : Activity.HOST_COPY;
  }

  static String name(View<?, ?, ?> source, View<?, ?, ?> target) {
    boolean download = isOnDevice(source) && !isOnDevice(target);
    String preferred = (download ? source : target).name();
    return preferred.equals(Storage.UNNAMED) ? (download ? target : source).name() : preferred;
  }
}
