package dev.ferry.spark;

import dev.ferry.Device;
import dev.ferry.Stream;
import java.lang.reflect.UndeclaredThrowableException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.BooleanSupplier;
import org.apache.spark.TaskKilledException;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/**
 * A partition's rows with their outputs. It works one batch ahead of its reader, so the device
 * computes one batch while the next is read and uploaded, or while the one before is handed on.
 */
final class Pipeline implements Iterator<Row>, AutoCloseable {
  private static final int DEPTH = 2;

  /** Spark may cancel a task without interrupting its thread, so a wait looks up this often. */
  private static final Duration GLANCE = Duration.ofMillis(50);

  private static final List<String> STREAMS = List.of("upload", "compute", "download");

  private final Device device;
  private final Batcher batcher;
  private final BatchFunction function;
  private final BooleanSupplier cancelled;

  /** The task's own, so that it does not queue behind the executor's other tasks. */
  private final List<Stream> streams = new ArrayList<>();

  private final Deque<BatchResult> results = new ArrayDeque<>();
  private @Nullable BatchResult current;
  private boolean closed;

  Pipeline(Device device, Batcher batcher, BatchFunction function, BooleanSupplier cancelled) {
    this.device = device;
    this.batcher = batcher;
    this.function = function;
    this.cancelled = cancelled;
  }

  @Override
  public boolean hasNext() {
    return (current != null && current.hasNext()) || advance();
  }

  @Override
  public Row next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    return results.getFirst().next();
  }

  private boolean advance() {
    if (current != null) {
      current = null;
      results.removeFirst().close();
    }
    while (!closed && results.size() < DEPTH && batcher.hasNext()) {
      checkCancelled();
      queue(batcher.next());
    }
    if (results.isEmpty()) {
      // After coalesce one task reads many partitions, so the end of the task is too late.
      close();
      return false;
    }
    await(results.getFirst());
    current = results.getFirst();
    return true;
  }

  private void queue(Batcher.Rows rows) {
    while (streams.size() < STREAMS.size()) {
      streams.add(device.newStream("spark " + STREAMS.get(streams.size())));
    }
    Stream upload = streams.get(0);
    Stream compute = streams.get(1);
    Stream download = streams.get(2);
    BatchResult result = new BatchResult(rows.list());
    results.addLast(result);
    try (DeviceBatch batch = new DeviceBatch(batcher, rows, compute)) {
      batch.upload(upload);
      call(batch);
      // A kernel that writes no output can still fail, and its batch must then give no rows.
      download.waitFor(compute.record());
      batch.download(download, result);
      result.arrivesAt(download.record());
    }
  }

  private void call(Batch batch) {
    try {
      function.compute(batch);
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      if (e instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      throw new UndeclaredThrowableException(e, "The batch function threw " + e);
    }
  }

  private void await(BatchResult result) {
    try {
      do {
        checkCancelled();
      } while (!result.await(GLANCE));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new TaskKilledException("interrupted while waiting for " + device.info());
    }
  }

  private void checkCancelled() {
    if (cancelled.getAsBoolean()) {
      throw new TaskKilledException("cancelled");
    }
  }

  /** Gives back all memory and streams, without waiting for the work on them. */
  @Override
  public void close() {
    closed = true;
    current = null;
    results.forEach(BatchResult::close);
    results.clear();
    streams.forEach(Stream::close);
  }
}
