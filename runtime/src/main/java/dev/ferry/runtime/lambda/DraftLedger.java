package dev.ferry.runtime.lambda;

import static java.util.Objects.requireNonNull;

import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.compiler.c.CKernel;
import dev.ferry.compiler.c.FaultRecord;
import dev.ferry.runtime.device.DeviceState;
import dev.ferry.runtime.device.Draft;
import dev.ferry.runtime.order.Commands;
import dev.ferry.runtime.plan.CopyPlan;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.CompiledKernel;
import dev.ferry.spi.GraphNode;
import dev.ferry.spi.KernelArgument;
import dev.ferry.spi.Memory;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The fault record of a graph's launches. Their arguments are fixed, so they cannot use the ledger
 * that a queue has open. Instead one more launch follows each replay, and passes a fault on to that
 * ledger unless it holds an earlier one.
 */
final class DraftLedger implements Draft.Epilogue {
  private final DeviceState device;
  private final Ledgers ledgers;
  private final KernelArgument faultRecord;
  private final List<Ledger.Entry> entries = new ArrayList<>();
  private @Nullable CompiledKernel relay;

  DraftLedger(DeviceState device, Ledgers ledgers, Draft draft) {
    this.device = device;
    this.ledgers = ledgers;
    long bytes = FaultRecord.byteSize(1);
    Memory memory = draft.allocate(bytes).memory();
    faultRecord = new KernelArgument.Array(memory, 0);
    draft.add(
        new GraphNode.Fill(CopyPlan.contiguous(0, 0, bytes).targetRegion(memory), new byte[1]));
  }

  /** Notes the graph's next launch that may fail, and returns its ordinal. */
  int enter(CKernel kernel, Invocation invocation) {
    entries.add(new Ledger.Entry(kernel, invocation));
    return entries.size() - 1;
  }

  KernelArgument faultRecord() {
    return faultRecord;
  }

  @Override
  public void prepare() {
    relay = device.kernels().get(FaultRecord.relay(), device);
  }

  @Override
  public void issue(Commands queue) {
    try {
      queue.inspect(() -> ledgers.take(1), (ledger, driver) -> relay(driver, (Ledger) ledger));
    } catch (DeviceOutOfMemoryException e) {
      // The launches are queued, and nothing could tell any more whether they fail.
      throw device.failure().report(e);
    }
  }

  private void relay(CommandQueue queue, Ledger ledger) {
    int first = ledger.enterAll(queue, entries);
    queue.launch(
        requireNonNull(relay),
        1,
        List.of(faultRecord, ledger.faultRecord(), CompiledProgram.scalar(first)));
  }
}
