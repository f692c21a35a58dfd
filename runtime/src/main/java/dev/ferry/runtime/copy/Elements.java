package dev.ferry.runtime.copy;

import dev.ferry.DataType;
import dev.ferry.Layout;
import dev.ferry.internal.Shape;
import dev.ferry.runtime.device.ArrayStorage;
import dev.ferry.runtime.device.HostOperation;
import dev.ferry.runtime.host.ElementBytes;
import dev.ferry.runtime.host.HostCopy;
import dev.ferry.runtime.order.Use;
import dev.ferry.runtime.plan.CopyPlan;
import java.lang.foreign.MemorySegment;
import java.util.function.UnaryOperator;

/**
 * Moves elements of an array to or from the caller, outside a kernel (LAMBDA-9, READ-1). No stream
 * is involved, so it waits only for the work on those elements.
 */
public final class Elements {
  private Elements() {}

  /** Returns the element that starts at {@code byteOffset}. */
  public static <T> T read(ArrayStorage storage, DataType<T> type, long byteOffset) {
    MemorySegment element = MemorySegment.ofArray(new byte[type.byteSize()]);
    access(
        storage, byteOffset, type.byteSize(), Use.READ, () -> fetch(storage, byteOffset, element));
    return type.read(element, 0);
  }

  /** Packs the elements of {@code part} into {@code target}, in row-major order. */
  public static void pack(ArrayStorage storage, Shape part, MemorySegment target) {
    if (part.length() == 0) {
      storage.home().checkUsable();
      return;
    }
    CopyPlan plan =
        CopyPlan.between(
            part, Shape.dense(part.elementBytes(), 0, Layout.ROW_MAJOR, part.extents()));
    access(
        storage,
        part.byteOffset(),
        part.spanBytes(),
        Use.READ,
        storage.block().isAddressable()
            ? () -> HostCopy.copy(storage.block().segment(), target, plan)
            : () -> Detached.download(storage, target, plan));
  }

  /** Sets the element that starts at {@code byteOffset}. */
  public static <T> void write(ArrayStorage storage, DataType<T> type, long byteOffset, T value) {
    MemorySegment element = MemorySegment.ofArray(ElementBytes.of(type, value));
    access(
        storage, byteOffset, type.byteSize(), Use.WRITE, () -> put(element, storage, byteOffset));
  }

  /** Replaces that element by what {@code change} makes of it, with no other work in between. */
  public static <T> void update(
      ArrayStorage storage, DataType<T> type, long byteOffset, UnaryOperator<T> change) {
    MemorySegment element = MemorySegment.ofArray(new byte[type.byteSize()]);
    access(
        storage,
        byteOffset,
        type.byteSize(),
        Use.WRITE,
        () -> {
          fetch(storage, byteOffset, element);
          type.write(element, 0, change.apply(type.read(element, 0)));
          put(element, storage, byteOffset);
        });
  }

  private static void access(
      ArrayStorage storage, long byteOffset, long byteSize, Use use, Runnable work) {
    storage.home().checkUsable();
    HostOperation operation = new HostOperation();
    operation.add(storage, byteOffset, byteOffset + byteSize, use);
    operation.start();
    try (operation) {
      work.run();
      operation.complete();
    }
  }

  private static void fetch(ArrayStorage storage, long byteOffset, MemorySegment element) {
    if (storage.block().isAddressable()) {
      MemorySegment.copy(storage.block().segment(), byteOffset, element, 0, element.byteSize());
    } else {
      Detached.download(storage, element, CopyPlan.contiguous(byteOffset, 0, element.byteSize()));
    }
  }

  private static void put(MemorySegment element, ArrayStorage storage, long byteOffset) {
    if (storage.block().isAddressable()) {
      MemorySegment.copy(element, 0, storage.block().segment(), byteOffset, element.byteSize());
    } else {
      Detached.upload(element, storage, CopyPlan.contiguous(0, byteOffset, element.byteSize()));
    }
  }
}
