package dev.ferry.runtime.lambda;

import dev.ferry.DeviceException;
import dev.ferry.compiler.c.CKernel;
import dev.ferry.compiler.c.FaultRecord;
import dev.ferry.compiler.c.Launch;
import dev.ferry.runtime.memory.Block;
import dev.ferry.runtime.order.Inspection;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.KernelArgument;
import java.util.ArrayList;
import java.util.List;

/**
 * What the launches between two fences of one queue share: a fault record, which the second fence
 * brings to the host, and room for the scalars that do not fit among a kernel's parameters.
 */
final class Ledger implements Inspection {
  /** The most scalars that it holds. */
  static final int MAX_STORED = 1024;

  /** A launch that may fail. */
  record Entry(CKernel kernel, Invocation invocation) {}

  private final Ledgers owner;
  private final int pages;
  private final KernelArgument.Array onDevice;
  private final Block pinned;
  private final long pinnedOffset;
  private final FaultRecord fetched;
  private List<Entry> entries = new ArrayList<>();
  private boolean isCleared;

  /** The ledger at place {@code index} of two blocks that hold several. */
  Ledger(Ledgers owner, int pages, Block device, Block pinned, int index) {
    this.owner = owner;
    this.pages = pages;
    this.pinned = pinned;
    onDevice = new KernelArgument.Array(device.memory(), index * deviceBytes(pages));
    pinnedOffset = index * recordBytes();
    fetched = new FaultRecord(pinned.segment().asSlice(pinnedOffset, recordBytes()).fill((byte) 0));
  }

  /** Returns whether the smallest fault record serves a launch. */
  static boolean fitsOnePage(long[] words, long weight) {
    return FaultRecord.pagesFor(new Launch(words, weight, 0)) <= 1;
  }

  static long deviceBytes(int pages) {
    return FaultRecord.byteSize(pages) + MAX_STORED * Long.BYTES;
  }

  private long recordBytes() {
    return FaultRecord.byteSize(pages);
  }

  int pages() {
    return pages;
  }

  /** Notes a launch that is about to be queued and may fail, and returns its ordinal. */
  int enter(CommandQueue queue, CKernel kernel, Invocation invocation) {
    clear(queue);
    entries.add(new Entry(kernel, invocation));
    return entries.size() - 1;
  }

  /** Notes several, and returns the ordinal of the first. */
  int enterAll(CommandQueue queue, List<Entry> launches) {
    clear(queue);
    entries.addAll(launches);
    return entries.size() - launches.size();
  }

  /** Only a failure writes to the record, so it is cleared once in its life. */
  private void clear(CommandQueue queue) {
    if (!isCleared) {
      queue.copy(
          pinned.memory(), pinnedOffset, onDevice.memory(), onDevice.byteOffset(), recordBytes());
      isCleared = true;
    }
  }

  KernelArgument faultRecord() {
    return onDevice;
  }

  /** Returns the room for scalars. */
  KernelArgument.Array stored() {
    return new KernelArgument.Array(onDevice.memory(), onDevice.byteOffset() + recordBytes());
  }

  @Override
  public void fetch(CommandQueue queue) {
    if (!entries.isEmpty()) {
      queue.copy(
          onDevice.memory(), onDevice.byteOffset(), pinned.memory(), pinnedOffset, recordBytes());
    }
  }

  @Override
  public void verify() {
    if (fetched.failedLaunch() >= 0) {
      throw failure(entries.get(fetched.failedLaunch()));
    }
    entries = new ArrayList<>();
    owner.takeBack(this);
  }

  private DeviceException failure(Entry entry) {
    if (fetched.wasCut()) {
      return new DeviceException(
          "Kernel %s did not finish: the driver, Rusticl, ends the loops of an item after 65,535 rounds in all. Give each item less to do, or choose another device."
              .formatted(entry.kernel().kernel().name()));
    }
    return entry
        .invocation()
        .failure(entry.kernel().fault(fetched.fault()), fetched.item(), fetched.values());
  }
}
