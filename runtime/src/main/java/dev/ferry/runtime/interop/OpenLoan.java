package dev.ferry.runtime.interop;

import static java.util.Objects.requireNonNull;

import dev.ferry.Access;
import dev.ferry.Capability;
import dev.ferry.Loan;
import dev.ferry.NdArray;
import dev.ferry.internal.Shape;
import dev.ferry.internal.View;
import dev.ferry.runtime.device.ArrayStorage;
import dev.ferry.runtime.device.DeviceState;
import dev.ferry.runtime.device.HostOperation;
import dev.ferry.runtime.device.Lane;
import dev.ferry.runtime.memory.Allocation;
import dev.ferry.runtime.order.Callbacks;
import dev.ferry.runtime.order.Dependencies;
import dev.ferry.runtime.order.LentRange;
import dev.ferry.runtime.order.Use;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A loan (LOAN-1, LOAN-2). It makes its arena and its queue, which are dear, only if asked. */
public final class OpenLoan implements Loan {
  private final View<?, ?, ?> view;
  private final ArrayStorage storage;
  private final Access access;
  private final LentRange range;
  private final long round;
  private @Nullable Arena arena;
  private @Nullable LoanQueue queue;
  private boolean closed;

  private OpenLoan(
      View<?, ?, ?> view, ArrayStorage storage, Access access, LentRange range, long round) {
    this.view = view;
    this.storage = storage;
    this.access = access;
    this.range = range;
    this.round = round;
  }

  /** Lends a device array, once its work and the events that a stream waits for are done. */
  public static Loan open(Lane lane, View<?, ?, ?> view, Access access) {
    requireNonNull(access, "access");
    DeviceState device = lane.device();
    lane.checkUsable();
    device.require(Capability.INTEROP);
    if (access != Access.WRITE_ONLY) {
      view.checkReadable();
    }
    if (access != Access.READ_ONLY) {
      view.checkWritable();
    }
    ArrayStorage storage = (ArrayStorage) view.storage();
    if (storage.home() != device) {
      throw new IllegalArgumentException(
          "A stream of %s cannot lend %s, which is another device's"
              .formatted(device.info(), view));
    }
    Use use = access == Access.READ_ONLY ? Use.READ : Use.WRITE;
    Shape shape = view.shape();
    long from = shape.length() == 0 ? 0 : shape.byteOffset();
    long to = from + shape.spanBytes();
    LentRange range = storage.allocation().lastLoanOf(from, to, use);
    long round = range == null ? LentRange.NO_ROUND : range.tryRenew();
    Dependencies earlier = null;
    if (range == null || round == LentRange.NO_ROUND) {
      earlier = new Dependencies();
      range = take(storage, from, to, use, earlier);
      round = LentRange.FIRST_ROUND;
    }
    try {
      lane.timeline().gate().await();
      if (earlier != null) {
        earlier.await();
      }
      device.failure().check();
      return new OpenLoan(view, storage, access, range, round);
    } catch (RuntimeException | Error e) {
      range.giveBack();
      throw e;
    }
  }

  /** A new array is first given a block for good, and zeroed, by an operation that does nothing. */
  private static LentRange take(
      ArrayStorage storage, long from, long to, Use use, Dependencies earlier) {
    Allocation allocation = storage.allocation();
    while (true) {
      if (!allocation.mayMove()
          && allocation.tryLend(from, to, use, earlier) instanceof LentRange range) {
        return range;
      }
      HostOperation first = new HostOperation();
      first.add(storage, from, to, Use.READ);
      first.start();
      first.complete();
      first.close();
    }
  }

  @Override
  public synchronized <H> H context(Class<H> type) {
    DeviceState device = storage.home();
    return use(view, () -> Handles.pick(device, type, "context", device.driver().nativeHandles()));
  }

  @Override
  public synchronized <H> H stream(Class<H> type) {
    checkOpen();
    return Handles.pick(storage.home(), type, "stream", queue().nativeHandles());
  }

  @Override
  public synchronized <H> H memory(NdArray<?> array, Class<H> type) {
    View<?, ?, ?> part = checkLent(array);
    H handle = use(part, () -> Handles.memory(part, type, this::arena));
    return handle instanceof MemorySegment bytes ? type.cast(limited(bytes)) : handle;
  }

  @Override
  public synchronized long byteOffset(NdArray<?> array) {
    return Handles.byteOffset(checkLent(array));
  }

  @Override
  public synchronized Optional<MemorySegment> segment() {
    checkOpen();
    if (!storage.block().isAddressable()) {
      return Optional.empty();
    }
    MemorySegment bytes =
        storage.block().segment().asSlice(Handles.byteOffset(view), view.shape().spanBytes());
    return Optional.of(limited(bytes.reinterpret(arena(), null)));
  }

  @Override
  public synchronized <R extends AutoCloseable> R resource(Class<R> key, Callable<R> factory) {
    requireNonNull(key, "key");
    requireNonNull(factory, "factory");
    checkOpen();
    DeviceState device = storage.home();
    CompletableFuture<R> made = new CompletableFuture<>();
    Runnable make =
        () -> {
          try {
            made.complete(device.resources().get(key, factory));
          } catch (RuntimeException | Error e) {
            made.completeExceptionally(e);
          }
        };
    device.runWhileAlive(() -> queue().interop(() -> Callbacks.run("a native action", make)));
    if (made.isCompletedExceptionally()) {
      throw Callbacks.unchecked(made.exceptionNow());
    }
    return made.resultNow();
  }

  /**
   * Only bytes on loan keep the driver open, so an empty view has handles while the device does.
   */
  private <H> H use(View<?, ?, ?> part, Supplier<H> handle) {
    checkOpen();
    return part.length() == 0 ? storage.home().whileOpen(handle) : handle.get();
  }

  private MemorySegment limited(MemorySegment bytes) {
    return access == Access.READ_ONLY ? bytes.asReadOnly() : bytes;
  }

  @SuppressWarnings("MustBeClosedChecker") // Closing the loan closes the arena.
  private Arena arena() {
    if (arena == null) {
      hold();
      arena = Arena.ofShared();
    }
    return arena;
  }

  private LoanQueue queue() {
    if (queue == null) {
      hold();
      queue = storage.home().whileAlive(() -> new LoanQueue(storage.home()));
    }
    return queue;
  }

  private View<?, ?, ?> checkLent(NdArray<?> array) {
    View<?, ?, ?> part = View.of(array, "array");
    checkOpen();
    if (!Handles.encloses(view, part)) {
      throw new IllegalArgumentException(
          "%s does not lie inside the array that was lent, %s".formatted(part, view));
    }
    return part;
  }

  /** From here on closing has more to do, and takes this object's monitor. */
  private void hold() {
    if (!range.hold(round)) {
      checkOpen();
    }
  }

  private void checkOpen() {
    if (closed || range.isReturned(round)) {
      throw new IllegalStateException("The loan of " + view + " is closed");
    }
  }

  @Override
  public void close() {
    if (!range.tryGiveBack(round)) {
      closeHeld();
    }
  }

  private void closeHeld() {
    LoanQueue used;
    synchronized (this) {
      if (closed || range.isReturned(round)) {
        return;
      }
      if (arena != null) {
        arena.close();
      }
      closed = true;
      used = queue;
    }
    if (used != null) {
      used.close();
    }
    range.giveBack();
  }

  @Override
  public String toString() {
    return access + " loan of " + view;
  }
}
