package dev.ferry.runtime.lambda;

import dev.ferry.DataType;
import dev.ferry.Kernel;
import dev.ferry.compiler.c.CKernel;
import dev.ferry.compiler.c.FaultRecord;
import dev.ferry.compiler.c.Launch;
import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.runtime.device.DeviceState;
import dev.ferry.runtime.device.Draft;
import dev.ferry.runtime.order.Commands;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.CompiledKernel;
import dev.ferry.spi.GraphNode;
import dev.ferry.spi.KernelArgument;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A printed program that a driver has compiled. It turns an invocation into arguments. */
final class CompiledProgram implements Executable {
  private static final int SCALARS_A_STORE = CKernel.MAX_PARAMETERS - 1;

  /** Writes its scalars to an array: unlike an upload, that needs no memory on the host. */
  private static final Kernel STORE = storeKernel();

  private final DeviceState device;
  private final CKernel printed;
  private final Ledgers ledgers;
  private final CompiledKernel compiled;
  private final @Nullable CompiledKernel store;

  CompiledProgram(DeviceState device, CKernel printed, Ledgers ledgers) {
    this.device = device;
    this.printed = printed;
    this.ledgers = ledgers;
    int stored = printed.scalarCount() - printed.passedScalars();
    if (stored > Ledger.MAX_STORED - SCALARS_A_STORE) {
      throw new IllegalStateException(printed.kernel().name() + " has " + stored + " scalars");
    }
    compiled = device.kernels().get(printed.kernel(), device);
    store = stored > 0 ? device.kernels().get(STORE, device) : null;
  }

  private static Kernel storeKernel() {
    Kernel.Builder kernel = Kernel.builder("store scalars").out("stored", DataType.INT64);
    StringBuilder body = new StringBuilder();
    for (int index = 0; index < SCALARS_A_STORE; index++) {
      kernel.scalar("scalar" + index, DataType.INT64);
      body.append("stored[%1$s] = scalar%1$s;\n".formatted(index));
    }
    return kernel.c(body.toString()).build();
  }

  @Override
  public void issue(Commands queue, Invocation invocation) {
    List<KernelArgument> arrays = arrays(invocation);
    Launch first = new Launch(invocation.words(), invocation.weight(), 0);
    if (!printed.canFail() && store == null) {
      addScalars(arrays, first);
      queue.launch(compiled, printed.workItems(first), arrays);
      return;
    }
    int pages = printed.canFail() ? FaultRecord.pagesFor(first) : 1;
    if (pages > 1) {
      // The open ledger may be too small.
      queue.fence();
    }
    queue.inspect(
        () -> ledgers.take(pages),
        (ledger, driver) -> launch(driver, (Ledger) ledger, invocation, arrays));
  }

  private void launch(
      CommandQueue queue, Ledger ledger, Invocation invocation, List<KernelArgument> arrays) {
    // After a shortage this runs again.
    List<KernelArgument> arguments = new ArrayList<>(arrays);
    int ordinal = 0;
    if (printed.canFail()) {
      ordinal = ledger.enter(queue, printed, invocation);
      arguments.add(ledger.faultRecord());
    }
    Launch launch = new Launch(invocation.words(), invocation.weight(), ordinal);
    addScalars(arguments, launch);
    if (store != null) {
      KernelArgument.Array room = ledger.stored();
      stores(room, launch).forEach(scalars -> queue.launch(store, 1, scalars));
      arguments.add(room);
    }
    queue.launch(compiled, printed.workItems(launch), arguments);
  }

  @Override
  public void addTo(Draft draft, Invocation invocation) {
    List<KernelArgument> arguments = arrays(invocation);
    int ordinal = 0;
    if (printed.canFail()) {
      DraftLedger ledger =
          (DraftLedger) draft.epilogue(() -> new DraftLedger(device, ledgers, draft));
      ordinal = ledger.enter(printed, invocation);
      arguments.add(ledger.faultRecord());
    }
    Launch launch = new Launch(invocation.words(), invocation.weight(), ordinal);
    addScalars(arguments, launch);
    if (store != null) {
      KernelArgument.Array room =
          new KernelArgument.Array(draft.allocate(Ledger.MAX_STORED * Long.BYTES).memory(), 0);
      stores(room, launch).forEach(scalars -> draft.add(new GraphNode.Launch(store, 1, scalars)));
      arguments.add(room);
    }
    draft.add(new GraphNode.Launch(compiled, printed.workItems(launch), arguments));
  }

  private List<KernelArgument> arrays(Invocation invocation) {
    List<KernelArgument> arguments = new ArrayList<>(printed.kernel().parameters().size());
    for (ArraySlot array : printed.arrays()) {
      arguments.add(
          new KernelArgument.Array(invocation.block(array).memory(), invocation.byteOffset(array)));
    }
    return arguments;
  }

  private void addScalars(List<KernelArgument> arguments, Launch launch) {
    for (int index = 0; index < printed.passedScalars(); index++) {
      arguments.add(scalar(printed.scalar(index, launch)));
    }
  }

  /** Returns the arguments of each launch of {@link #STORE} that fills {@code room}. */
  private List<List<KernelArgument>> stores(KernelArgument.Array room, Launch launch) {
    List<List<KernelArgument>> launches = new ArrayList<>();
    int count = printed.scalarCount();
    for (int first = printed.passedScalars(); first < count; first += SCALARS_A_STORE) {
      long offset = (long) (first - printed.passedScalars()) * Long.BYTES;
      List<KernelArgument> arguments = new ArrayList<>();
      arguments.add(new KernelArgument.Array(room.memory(), room.byteOffset() + offset));
      for (int index = first; index < first + SCALARS_A_STORE; index++) {
        arguments.add(scalar(index < count ? printed.scalar(index, launch) : 0));
      }
      launches.add(arguments);
    }
    return launches;
  }

  static KernelArgument scalar(long word) {
    return new KernelArgument.Scalar(
        ByteBuffer.allocate(Long.BYTES).order(ByteOrder.nativeOrder()).putLong(word).array());
  }
}
