package dev.ferry.tck.bare;

import dev.ferry.spi.Memory;
import dev.ferry.tck.rig.Span;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Carries blocks' bytes to and from the host, on a queue that waits for no other. */
final class Porter implements AutoCloseable {
  private final Bare bare;
  private final int mostBytes;
  private @Nullable BareQueue queue;
  private @Nullable Memory buffer;
  private long bufferBytes;

  Porter(Bare bare, int mostBytes) {
    this.bare = bare;
    this.mostBytes = mostBytes;
  }

  /** Makes {@code block} hold what its shadow does. */
  void store(Block block) {
    MemorySegment shadow = MemorySegment.ofArray(block.shadow());
    if (block.isPinned()) {
      block.segment().copyFrom(shadow);
      return;
    }
    Memory pinned = buffer(block.byteSize());
    for (long done = 0; done < block.byteSize(); done += bufferBytes) {
      long offset = done;
      long bytes = Math.min(bufferBytes, block.byteSize() - done);
      pinned.segment().orElseThrow().copyFrom(shadow.asSlice(offset, bytes));
      bare.caller().run(() -> queue().raw().copy(pinned, 0, block.memory(), offset, bytes));
      queue().finish();
    }
  }

  /** Shows {@code reader} the bytes of each run, whole or in pieces. */
  void load(List<Span<Block>> runs, BiConsumer<Span<Block>, MemorySegment> reader) {
    List<Span<Block>> batch = new ArrayList<>();
    long batchBytes = 0;
    for (Span<Block> run : runs) {
      Block block = run.storage();
      if (block.isPinned()) {
        reader.accept(run, block.segment().asSlice(run.offset(), run.runBytes()));
        continue;
      }
      for (long from = run.offset(); from < run.end(); from += mostBytes) {
        long bytes = Math.min(mostBytes, run.end() - from);
        if (batchBytes + bytes > mostBytes) {
          download(batch, batchBytes, reader);
          batch.clear();
          batchBytes = 0;
        }
        batch.add(block.range(from, bytes));
        batchBytes += bytes;
      }
    }
    if (!batch.isEmpty()) {
      download(batch, batchBytes, reader);
    }
  }

  private void download(
      List<Span<Block>> runs, long bytes, BiConsumer<Span<Block>, MemorySegment> reader) {
    Memory pinned = buffer(bytes);
    long next = 0;
    for (Span<Block> run : runs) {
      long at = next;
      bare.caller()
          .run(
              () ->
                  queue()
                      .raw()
                      .copy(run.storage().memory(), run.offset(), pinned, at, run.runBytes()));
      next += run.runBytes();
    }
    queue().finish();
    next = 0;
    for (Span<Block> run : runs) {
      reader.accept(run, pinned.segment().orElseThrow().asSlice(next, run.runBytes()));
      next += run.runBytes();
    }
  }

  private BareQueue queue() {
    if (queue == null) {
      queue = bare.queue();
    }
    return queue;
  }

  private Memory buffer(long wanted) {
    if (buffer == null || bufferBytes < Math.min(wanted, mostBytes)) {
      close();
      bufferBytes = Math.min(2 * wanted, mostBytes);
      buffer = bare.caller().get(() -> bare.driver().allocatePinned(bufferBytes));
    }
    return buffer;
  }

  @Override
  public void close() {
    Optional.ofNullable(buffer).ifPresent(memory -> bare.caller().run(memory::close));
    buffer = null;
  }
}
