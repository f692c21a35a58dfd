package dev.ferry.spark;

import static dev.ferry.DataType.FLOAT32;
import static dev.ferry.DataType.INT64;
import static dev.ferry.spark.LocalSpark.assertFails;
import static dev.ferry.spark.LocalSpark.assertNoMemoryInUse;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceException;
import dev.ferry.DeviceOptions;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.Ferry;
import dev.ferry.Profile.Activity;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.TaskKilledException;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import scala.jdk.javaapi.CollectionConverters;

/** One partition through a device, with no session, so that a test can step through it. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PipelineTest {
  private static final StructType IDS = StructType.fromDDL("id bigint");
  private static final int LIMIT = 1 << 20;

  private final Device device = Ferry.open("cpu", DeviceOptions.defaults().withMemoryLimit(LIMIT));
  private final List<Pipeline> pipelines = new ArrayList<>();
  private final List<Long> sizes = new ArrayList<>();
  private volatile boolean cancelled;

  /** Every test ends as a task does, and must then hold nothing. */
  @AfterEach
  void endTask() {
    try (device) {
      pipelines.forEach(Pipeline::close);
      assertNoMemoryInUse(device);
    }
  }

  private Pipeline pipeline(
      StructType frame, Iterator<Row> rows, String outputs, long bytes, BatchFunction function) {
    Signature signature =
        Signature.of(
            frame, List.of(frame.apply(0).name()), StructType.fromDDL(outputs), NameRule.ANY_CASE);
    BatchFunction counted =
        batch -> {
          sizes.add(batch.rows());
          function.compute(batch);
        };
    pipelines.add(
        new Pipeline(device, new Batcher(rows, signature, bytes, 7), counted, () -> cancelled));
    return pipelines.getLast();
  }

  private static Iterator<Row> rows(long count, LongFunction<Row> row) {
    return LongStream.range(0, count).mapToObj(row).iterator();
  }

  private static Iterator<Row> ids(long count) {
    return rows(count, id -> RowFactory.create(id));
  }

  private static Object array(Object... elements) {
    return CollectionConverters.asScala(Arrays.asList(elements));
  }

  private static List<Row> drain(Pipeline pipeline) {
    List<Row> rows = new ArrayList<>();
    pipeline.forEachRemaining(rows::add);
    return rows;
  }

  private static void triple(Batch batch) {
    DeviceArray<Long> id = batch.column("id", INT64);
    DeviceArray<Long> y = batch.column("y", INT64);
    batch.stream().forEach(batch.rows(), i -> y.set(i, 3 * id.get(i)));
  }

  @Test
  void everyRowComesOnceAndInOrderForAnySizeOfBatch() {
    for (long bytes : new long[] {1, 200, 1000, Long.MAX_VALUE}) {
      Pipeline pipeline = pipeline(IDS, ids(37), "y bigint", bytes, PipelineTest::triple);
      assertEquals(
          LongStream.range(0, 37).mapToObj(id -> RowFactory.create(id, 3 * id)).toList(),
          drain(pipeline));
      assertNoMemoryInUse(device);
      assertThrows(NoSuchElementException.class, pipeline::next);
    }
  }

  @Test
  void anEndlessPartitionIsReadOneBatchAhead() {
    AtomicInteger read = new AtomicInteger();
    Iterator<Row> endless =
        Stream.generate(() -> RowFactory.create((long) read.getAndIncrement())).iterator();
    Pipeline pipeline = pipeline(IDS, endless, "y bigint", 1000, PipelineTest::triple);
    assertEquals(0, read.get());
    pipeline.next();
    assertEquals(2, sizes.size());
    assertEquals(sizes.get(0) + sizes.get(1) + 1, read.get());
    assertTrue(device.memory().pinnedUsedBytes() > 0);
  }

  @Test
  void aBatchIsUploadedWhileTheOneBeforeIsComputed() {
    try (Gate gate = new Gate()) {
      BatchFunction function =
          batch -> {
            if (sizes.size() == 1) {
              gate.hold(batch);
              return;
            }
            gate.awaitEntry();
            // This waits for the upload, and would hang if that were behind the first kernel.
            assertEquals(1, batch.column("id", INT64).get(0));
            triple(batch);
            gate.close();
          };
      assertEquals(2, drain(pipeline(IDS, ids(2), "y bigint", 1, function)).size());
    }
  }

  @Test
  void aBatchIsHandedOnWhileTheNextIsComputed() {
    try (Gate gate = new Gate()) {
      BatchFunction function =
          batch -> {
            if (sizes.size() == 1) {
              triple(batch);
            } else {
              gate.hold(batch);
            }
          };
      assertEquals(
          RowFactory.create(0L, 0L), pipeline(IDS, ids(2), "y bigint", 1, function).next());
      assertEquals(2, device.counters().count(Activity.DOWNLOAD));
    }
  }

  @Test
  void wideOutputsCountTowardsTheBound() {
    BatchFunction function = batch -> batch.column("y", FLOAT32, 1000);
    assertEquals(50, drain(pipeline(IDS, ids(50), "y array<float>", 45_000, function)).size());
    assertEquals(List.of(1L, 11L, 11L, 11L, 11L, 5L), sizes);
    assertTrue(device.memory().peakBytes() <= 45_000);
  }

  static Stream<Arguments> largeValues() {
    String text = "x".repeat(5000);
    return Stream.of(
        Arguments.of("binary", new byte[10_000]),
        Arguments.of("string", new byte[10_000]),
        Arguments.of("array<string>", array(text, null)),
        Arguments.of("array<int>", array(new Object[420])),
        Arguments.of("struct<a:string>", RowFactory.create(text)),
        Arguments.of("map<int,string>", CollectionConverters.asScala(Map.of(1, text))));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("largeValues")
  void columnsThatPassThroughCountTowardsTheBound(String type, Object value) {
    StructType frame = IDS.add("large", type);
    Iterator<Row> rows = rows(10, id -> RowFactory.create(id, value));
    drain(pipeline(frame, rows, "y bigint", 45_000, PipelineTest::triple));
    assertEquals(List.of(4L, 4L, 2L), sizes);
  }

  @Test
  void aSparseVectorCountsAsDense() {
    StructType frame = new StructType().add("v", SQLDataTypes.VectorType());
    Row row = RowFactory.create(Vectors.sparse(1250, new int[] {3}, new double[] {1}));
    drain(
        pipeline(frame, rows(10, _ -> row), "y bigint", 45_000, batch -> batch.column("y", INT64)));
    assertEquals(List.of(4L, 4L, 2L), sizes);
  }

  static Stream<Arguments> badValues() {
    StructType arrays = StructType.fromDDL("x array<int>");
    StructType vectors = new StructType().add("x", SQLDataTypes.VectorType());
    String isNull = "Column 'x' is null in row 2 of partition 7";
    String ragged = "Column 'x' is ragged: it has %s elements in row 2 of partition 7, but 2";
    return Stream.of(
        Arguments.of(StructType.fromDDL("x int"), 1, null, isNull),
        Arguments.of(arrays, array(1, 2), null, isNull),
        Arguments.of(arrays, array(1, 2), array(1, null), "'x' has a null at element 1 in row 2"),
        Arguments.of(arrays, array(1, 2), array(1), ragged.formatted(1)),
        Arguments.of(arrays, array(1, 2), array(1, 2, 3), ragged.formatted(3)),
        Arguments.of(vectors, Vectors.zeros(2), null, isNull),
        Arguments.of(vectors, Vectors.zeros(2), Vectors.zeros(3).toSparse(), ragged.formatted(3)));
  }

  @ParameterizedTest(name = "{3}")
  @MethodSource("badValues")
  void aBadValueIsRefusedInAnyBatch(StructType frame, Object good, Object bad, String message) {
    for (long bytes : new long[] {1, LIMIT}) {
      Iterator<Row> rows = rows(4, id -> RowFactory.create(new Object[] {id == 2 ? bad : good}));
      Pipeline pipeline =
          pipeline(frame, rows, "y bigint", bytes, batch -> batch.column("y", INT64));
      assertFails(IllegalArgumentException.class, message, () -> drain(pipeline));
    }
  }

  private void assertRefused(String outputs, String message, BatchFunction function) {
    Pipeline pipeline = pipeline(IDS, ids(5), outputs, 1000, function);
    assertFails(RuntimeException.class, message, () -> drain(pipeline));
  }

  @Test
  void aMistakenFunctionIsToldWhatIsWrong() {
    String number = "y bigint";
    String array = "y array<bigint>";
    assertRefused(
        number,
        "no column 'z'. Its inputs are [id], and its outputs are [y]",
        batch -> batch.column("z", INT64));
    assertRefused(number, "'id' holds INT64, not FLOAT32", batch -> batch.column("id", FLOAT32));
    assertRefused(number, "did not compute output 'y'", _ -> {});
    assertRefused(number, "'y' holds one number a row", batch -> batch.column("y", INT64, 1));
    assertRefused(number, "'id'", batch -> batch.stream().fill(batch.column("id", INT64), 0L));
    assertRefused(number, "name", batch -> batch.column(null, INT64));
    assertRefused(number, "type", batch -> batch.column("y", null));
    assertRefused(array, "'y' needs a width", batch -> batch.column("y", INT64));
    assertRefused(array, "but is -1", batch -> batch.column("y", INT64, -1));
    assertRefused(array, "but is 4294967297", batch -> batch.column("y", INT64, (1L << 32) + 1));
    assertRefused(array, "'y' has a width of 1", batch -> batch.column("y", INT64, batch.rows()));
    assertRefused(
        number,
        "java.io.IOException: no weights",
        _ -> {
          throw new IOException("no weights");
        });
  }

  @Test
  void aBatchEndsWithItsFunction() {
    List<Batch> kept = new ArrayList<>();
    List<DeviceArray<Long>> arrays = new ArrayList<>();
    BatchFunction function =
        batch -> {
          kept.add(batch);
          arrays.add(batch.column("y", INT64));
        };
    drain(pipeline(IDS, ids(1), "y bigint", 1, function));
    assertFalse(arrays.getFirst().isOpen());
    assertFails(
        IllegalStateException.class, "'y' is gone", () -> kept.getFirst().column("y", INT64));
  }

  @Test
  void closingAColumnDoesNoHarm() {
    BatchFunction function =
        batch -> {
          try (DeviceArray<Long> y = batch.column("Y", INT64)) {
            batch.stream().fill(y, 5L);
          }
        };
    assertEquals(
        List.of(RowFactory.create(0L, 5L)), drain(pipeline(IDS, ids(1), "y bigint", 1, function)));
  }

  @Test
  void aShortageOfMemoryLeavesTheDeviceUsable() {
    Pipeline tooWide =
        pipeline(IDS, ids(2), "y array<bigint>", 1, batch -> batch.column("y", INT64, LIMIT));
    assertThrows(DeviceOutOfMemoryException.class, tooWide::next);
    assertEquals(2, drain(pipeline(IDS, ids(2), "y bigint", 1, PipelineTest::triple)).size());
  }

  @Test
  void aKernelThatFailsGivesNoRowsThoughItWritesNoOutput() {
    BatchFunction function =
        batch -> {
          DeviceArray<Long> id = batch.column("id", INT64);
          batch.column("y", INT64);
          try (DeviceArray<Long> scratch = device.allocate(INT64, 1)) {
            batch.stream().forEach(1, i -> scratch.set(i, 1 / id.get(i)));
          }
        };
    assertThrows(DeviceException.class, pipeline(IDS, ids(1), "y bigint", 1, function)::next);
  }

  @Test
  void anInterruptEndsTheWaitForAKernel() {
    try (Gate gate = new Gate()) {
      BatchFunction function =
          batch -> {
            gate.hold(batch);
            Thread.currentThread().interrupt();
          };
      assertThrows(TaskKilledException.class, pipeline(IDS, ids(1), "y bigint", 1, function)::next);
      assertTrue(Thread.interrupted());
    }
  }

  @Test
  void aCancelledTaskQueuesNoMore() {
    BatchFunction function =
        batch -> {
          triple(batch);
          cancelled = true;
        };
    assertThrows(TaskKilledException.class, pipeline(IDS, ids(9), "y bigint", 1, function)::next);
    assertEquals(List.of(1L), sizes);
  }
}
