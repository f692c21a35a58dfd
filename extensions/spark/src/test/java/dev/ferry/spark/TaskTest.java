package dev.ferry.spark;

import static dev.ferry.DataType.INT64;
import static dev.ferry.spark.LocalSpark.assertFails;
import static dev.ferry.spark.LocalSpark.assertNoMemoryInUse;
import static dev.ferry.spark.LocalSpark.context;
import static dev.ferry.spark.LocalSpark.spark;
import static dev.ferry.spark.LocalSpark.taskDevice;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceException;
import dev.ferry.Stream;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.SparkException;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.TaskCompletionListener;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Devices and memory as tasks start and end. Local tasks share this class's static fields. */
@Timeout(180)
class TaskTest {
  private static final Semaphore ENDED = new Semaphore(0);
  private static final AtomicInteger BATCHES = new AtomicInteger();
  private static final CyclicBarrier BOTH = new CyclicBarrier(2);
  private static volatile Gate gate;

  private Device device;

  @BeforeEach
  void findDevice() {
    device = taskDevice();
    ENDED.drainPermits();
    BATCHES.set(0);
  }

  /** Each task releases {@link #ENDED} once Ferry's listeners, which are added later, have run. */
  private static Dataset<Row> through(long rows, int partitions, BatchFunction function) {
    MapPartitionsFunction<Long, Long> watch =
        ids -> {
          TaskContext.get()
              .addTaskCompletionListener((TaskCompletionListener) _ -> ENDED.release());
          return ids;
        };
    Dataset<Row> frame =
        spark().range(0, rows, 1, partitions).mapPartitions(watch, Encoders.LONG()).toDF("id");
    return FerrySpark.withColumns(
        frame, List.of("id"), StructType.fromDDL("y bigint"), 4096, function);
  }

  /** Fails the device at the row whose id is 200. */
  private static void divide(Batch batch) {
    BATCHES.incrementAndGet();
    DeviceArray<Long> id = batch.column("id", INT64);
    DeviceArray<Long> y = batch.column("y", INT64);
    batch.stream().forEach(batch.rows(), i -> y.set(i, 1000 / (200 - id.get(i))));
  }

  private static void breakDevice(Device device) {
    try (DeviceArray<Long> zero = device.allocate(INT64, 1)) {
      assertThrows(
          DeviceException.class,
          () -> {
            device.computeStream().forEach(1, i -> zero.set(i, 1 / zero.get(i)));
            device.synchronize();
          });
    }
  }

  private static boolean isClosed(Device device) {
    return assertThrows(RuntimeException.class, device::synchronize)
        instanceof IllegalStateException;
  }

  @Test
  void theDriverHasNoDevice() {
    assertFails(IllegalStateException.class, "use Ferry.open()", FerrySpark::device);
  }

  @Test
  void aTaskUsesTheDeviceAsAnyProgramDoes() {
    JavaRDD<Long> sizes = context().parallelize(List.of(4L, 100L), 2);
    JavaRDD<Double> sums =
        sizes.map(
            n -> {
              Device device = FerrySpark.device();
              try (Stream stream = device.newStream("squares")) {
                long count = n;
                return stream.sum(count, i -> i * i).doubleValue();
              }
            });
    assertEquals(List.of(14.0, 328350.0), sums.collect());
    assertSame(device, taskDevice());
  }

  @Test
  void nothingRunsBeforeAnActionOrStaysAfterIt() {
    Dataset<Row> result = through(200, 2, TaskTest::divide);
    assertEquals(0, BATCHES.get());
    List<Row> rows = result.collectAsList();
    assertEquals(200, rows.size());
    rows.forEach(row -> assertEquals(1000 / (200 - row.getLong(0)), row.getLong(1)));
    assertTrue(BATCHES.get() > 4);
    assertNoMemoryInUse(device);
    assertSame(device, taskDevice());
  }

  @Test
  void aLimitReadsTwoBatchesAndLeavesNothing() {
    assertEquals(3, through(Long.MAX_VALUE, 1, TaskTest::divide).limit(3).collectAsList().size());
    assertEquals(2, BATCHES.get());
    assertNoMemoryInUse(device);
  }

  @Test
  void aFunctionThatThrowsLeavesNothing() {
    BatchFunction function =
        batch -> {
          divide(batch);
          if (BATCHES.get() == 3) {
            throw new ArithmeticException("third batch");
          }
        };
    assertFails(ArithmeticException.class, "third batch", through(200, 1, function)::collectAsList);
    assertNoMemoryInUse(device);
    assertSame(device, taskDevice());
  }

  @ParameterizedTest(name = "interrupting: {0}")
  @ValueSource(booleans = {false, true})
  void aCancelledJobLeavesNothingThoughItsKernelStillRuns(boolean interrupt) throws Exception {
    try (Gate held = new Gate()) {
      gate = held;
      JavaRDD<Row> rows = through(Long.MAX_VALUE, 1, batch -> gate.hold(batch)).javaRDD();
      CompletableFuture<Long> job =
          CompletableFuture.supplyAsync(
              () -> {
                context().setJobGroup("doomed", "", interrupt);
                return rows.count();
              },
              task -> new Thread(task).start());
      held.awaitEntry();
      context().cancelJobGroup("doomed");
      assertFails(SparkException.class, "cancelled", job::join);
      assertTrue(ENDED.tryAcquire(60, TimeUnit.SECONDS));
      assertNoMemoryInUse(device);
    }
    assertSame(device, taskDevice());
  }

  @Test
  void aFailedDeviceIsClosedAndReplaced() {
    assertFails(
        ArithmeticException.class, "by zero", through(300, 1, TaskTest::divide)::collectAsList);
    assertTrue(isClosed(device));
    assertEquals(100, through(100, 2, TaskTest::divide).collectAsList().size());
  }

  @Test
  void aFailedDeviceStaysOpenForTheTasksThatHaveIt() {
    context()
        .parallelize(List.of(0, 1), 2)
        .foreach(
            number -> {
              Device shared = FerrySpark.device();
              BOTH.await();
              if (number == 0) {
                breakDevice(shared);
                assertNotSame(shared, FerrySpark.device());
              }
              BOTH.await();
              assertThrows(DeviceException.class, shared::synchronize);
              FerrySpark.device().synchronize();
            });
    assertTrue(isClosed(device));
  }

  @Test
  void aDeviceThatATaskClosedIsReplaced() {
    context().parallelize(List.of(0), 1).foreach(_ -> FerrySpark.device().close());
    assertNotSame(device, taskDevice());
    taskDevice().synchronize();
  }
}
