package dev.ferry.spark;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.ferry.DataType;
import dev.ferry.Kernel;
import java.util.concurrent.CountDownLatch;

/** A kernel for cpu that runs until the test lets it end. */
final class Gate implements AutoCloseable {
  private final CountDownLatch entered = new CountDownLatch(1);
  private final CountDownLatch opened = new CountDownLatch(1);
  private final Kernel kernel =
      Kernel.builder("gate")
          .in("x", DataType.INT64)
          .out("y", DataType.INT64)
          .java(
              (_, _, _) -> {
                entered.countDown();
                Uninterruptibles.awaitUninterruptibly(opened, 90, SECONDS);
              })
          .build();

  /** Queues the kernel, as a reader of the column "id" and a writer of "y". */
  void hold(Batch batch) {
    batch.stream()
        .launch(kernel, 1, batch.column("id", DataType.INT64), batch.column("y", DataType.INT64));
  }

  void awaitEntry() throws InterruptedException {
    entered.await();
  }

  @Override
  public void close() {
    opened.countDown();
  }
}
