package dev.ferry.spark;

import static dev.ferry.DataType.FLOAT32;
import static dev.ferry.DataType.FLOAT64;
import static dev.ferry.DataType.INT64;
import static dev.ferry.spark.LocalSpark.assertFails;
import static dev.ferry.spark.LocalSpark.spark;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.BackendUnavailableException;
import dev.ferry.Capability;
import dev.ferry.DataType;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceInfo;
import dev.ferry.Ferry;
import dev.ferry.tck.runner.Required;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code withColumns} takes, gives and refuses, in a {@code local[2]} session. */
@Timeout(180)
class ColumnsTest {
  private static final StructType Y = StructType.fromDDL("y bigint");

  private static Dataset<Row> score(Dataset<Row> frame) {
    Dataset<Row> scored =
        FerrySpark.withColumns(
            frame,
            List.of("features"),
            StructType.fromDDL("score float"),
            batch -> {
              DeviceArray<Float> x = batch.column("features", FLOAT32);
              DeviceArray<Float> y = batch.column("score", FLOAT32);
              batch.stream().forEach(batch.rows(), i -> y.set(i, x.get(i, 0) - x.get(i, 1)));
            });
    return scored;
  }

  private static void negate(Batch batch) {
    DeviceArray<Long> id = batch.column("id", INT64);
    DeviceArray<Long> y = batch.column("y", INT64);
    batch.stream().forEach(batch.rows(), i -> y.set(i, -id.get(i)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"cpu", "opencl", "cuda"})
  void everyBackendGivesJavasResult(String backend) {
    Dataset<Row> frame =
        spark().range(0, 500, 1, 3).selectExpr("array(float(id), float(1 / (id + 1))) features");
    requireKernels(backend);
    String before = System.setProperty("ferry.backend", backend);
    try {
      assertEquals(
          LongStream.range(0, 500).mapToObj(id -> id - (float) (1.0 / (id + 1))).toList(),
          score(frame).collectAsList().stream().map(row -> row.<Float>getAs("score")).toList());
      assertEquals(backend, LocalSpark.taskDevice().info().backend());
    } finally {
      System.setProperty("ferry.backend", before);
    }
  }

  private static void requireKernels(String backend) {
    try {
      DeviceInfo info = Ferry.select(backend);
      info.unsupportedReason(Capability.KERNELS)
          .ifPresent(reason -> Required.failOrSkip(backend, reason));
    } catch (BackendUnavailableException e) {
      Required.failOrSkip(backend, e.getMessage());
    }
  }

  @Test
  void everyTypeGoesThereAndBackAloneAndInArrays() {
    List<String> types =
        List.of("boolean", "tinyint", "smallint", "int", "bigint", "float", "double");
    List<Object> low =
        List.of(
            false,
            Byte.MIN_VALUE,
            Short.MIN_VALUE,
            Integer.MIN_VALUE,
            Long.MIN_VALUE,
            -0f,
            Double.MIN_VALUE);
    List<Object> high =
        List.of(
            true,
            Byte.MAX_VALUE,
            Short.MAX_VALUE,
            Integer.MAX_VALUE,
            Long.MAX_VALUE,
            Float.NaN,
            Double.POSITIVE_INFINITY);
    StructType schema = new StructType();
    StructType outputs = new StructType();
    List<Object> first = new ArrayList<>();
    List<Object> second = new ArrayList<>();
    for (int i = 0; i < types.size(); i++) {
      String type = types.get(i);
      schema = schema.add("n" + i, type).add("a" + i, "array<" + type + ">");
      outputs = outputs.add("n" + i + "'", type).add("a" + i + "'", "array<" + type + ">");
      first.addAll(List.of(low.get(i), List.of(low.get(i), high.get(i), high.get(i))));
      second.addAll(List.of(high.get(i), List.of(high.get(i), high.get(i), low.get(i))));
    }
    Row one = RowFactory.create(first.toArray());
    Row two = RowFactory.create(second.toArray());
    Dataset<Row> frame = spark().createDataFrame(List.of(one, two, one, two), schema).coalesce(1);
    BatchFunction copy =
        batch -> {
          for (Element element : Element.values()) {
            copy(batch, element.ordinal(), element.type());
          }
        };
    List<Row> rows =
        FerrySpark.withColumns(frame, List.of(schema.fieldNames()), outputs, copy).collectAsList();
    assertEquals(4, rows.size());
    for (int r = 0; r < rows.size(); r++) {
      Row row = rows.get(r);
      for (int i = 0; i < row.length(); i++) {
        Object expected = (r % 2 == 0 ? first : second).get(i % schema.length());
        assertEquals(expected, i % 2 == 0 ? row.get(i) : new ArrayList<>(row.getList(i)));
      }
    }
  }

  private static <T> void copy(Batch batch, int i, DataType<T> type) {
    batch.stream().copy(batch.column("n" + i, type), batch.column("n" + i + "'", type));
    batch.stream().copy(batch.column("a" + i, type), batch.column("a" + i + "'", type, 3));
  }

  @Test
  void denseAndSparseVectorsGoInAndDenseOnesComeOut() {
    Dataset<Row> frame =
        spark()
            .createDataFrame(
                List.of(
                    RowFactory.create(Vectors.dense(1, 2, 3)),
                    RowFactory.create(Vectors.sparse(3, new int[] {1}, new double[] {5})),
                    RowFactory.create(Vectors.dense(7, 8, 9))),
                new StructType().add("features", SQLDataTypes.VectorType()))
            .coalesce(1);
    StructType outputs = new StructType().add("squares", SQLDataTypes.VectorType());
    Dataset<Row> squared =
        FerrySpark.withColumns(
            frame,
            List.of("features"),
            outputs,
            batch -> {
              DeviceArray<Double> x = batch.column("features", FLOAT64);
              DeviceArray<Double> y = batch.column("squares", FLOAT64, x.extent(1));
              batch.stream()
                  .forEach(
                      batch.rows(), x.extent(1), (i, j) -> y.set(i, j, x.get(i, j) * x.get(i, j)));
            });
    assertEquals(
        List.of(
            "[[1.0,2.0,3.0],[1.0,4.0,9.0]]",
            "[(3,[1],[5.0]),[0.0,25.0,0.0]]",
            "[[7.0,8.0,9.0],[49.0,64.0,81.0]]"),
        squared.collectAsList().stream().map(Row::toString).toList());
  }

  @Test
  void otherColumnsPassThroughWithTheirNamesAndMetadata() {
    Dataset<Row> frame =
        spark()
            .range(0, 3, 1, 1)
            .selectExpr(
                "id",
                "if(id = 1, null, 'é' || id) `a.b c`",
                "date'1582-10-10' twin",
                "timestamp'1582-10-10 01:02:03.456789' twin",
                "cast(id / 3 as decimal(30, 20)) decimal",
                "named_struct('x', array(id, null), 'm', map('k', x'00ff')) nested",
                "interval 3 days interval",
                "array(interval 2 years) years",
                "'Ab' collate utf8_lcase collated",
                "cast('ab' as varchar(5)) short",
                "null nothing",
                "parse_json('{\"a\": 1}') variant",
                "cast(array() as array<int>) empty")
            .withColumn("noted", functions.lit(1))
            .withMetadata("noted", Metadata.fromJson("{\"unit\": \"m\"}"));
    Dataset<Row> result =
        FerrySpark.withColumns(frame, List.of("ID", "empty"), Y, ColumnsTest::negate);
    assertEquals(frame.schema().add(Y.apply(0)), result.schema());
    assertEquals(asText(frame), asText(result.drop("y")));
  }

  /** Files often hold such strings, as when Latin-1 was written as if it were UTF-8. */
  @Test
  void aStringThatIsNotUtf8KeepsItsBytes() {
    Dataset<Row> frame =
        spark()
            .range(0, 1, 1, 1)
            .selectExpr("id", "string(x'61e9ff') s")
            .selectExpr("*", "array(named_struct('m', map('k', s))) nested");
    Row row =
        FerrySpark.withColumns(frame, List.of("id"), Y, ColumnsTest::negate)
            .selectExpr("hex(s)", "hex(nested[0].m['k'])")
            .first();
    assertEquals(RowFactory.create("61E9FF", "61E9FF"), row);
  }

  /** Spark's own text of each row, which no Java calendar has had a hand in. */
  private static List<String> asText(Dataset<Row> frame) {
    return frame.selectExpr("string(struct(*))").as(Encoders.STRING()).collectAsList();
  }

  @Test
  void itFitsBetweenOtherFunctionsOfRows() {
    StructType schema = StructType.fromDDL("features array<float>");
    Dataset<Row> made =
        spark()
            .range(0, 3, 1, 5)
            .map(
                (MapFunction<Long, Row>) id -> RowFactory.create((Object) new float[] {id, -id}),
                Encoders.row(schema));
    Dataset<Row> twice =
        FerrySpark.withColumns(
            score(made), List.of(), Y, batch -> batch.stream().fill(batch.column("y", INT64), 7L));
    assertEquals(
        List.of("0.0 7", "2.0 7", "4.0 7"),
        twice
            .map(
                (MapFunction<Row, String>) row -> row.getAs("score") + " " + row.getAs("y"),
                Encoders.STRING())
            .collectAsList());
  }

  @Test
  void aNullFailsTheJobAndNotTheCall() {
    Dataset<Row> frame =
        spark().range(0, 3, 1, 1).selectExpr("if(id = 0, null, array(1f, 2f)) features");
    Dataset<Row> scored = score(frame);
    assertFails(
        IllegalArgumentException.class,
        "Column 'features' is null in row 0 of partition 0",
        scored::collectAsList);
  }

  private static void assertRefused(
      Dataset<?> frame, String inputs, String outputs, String message) {
    StructType declared = outputs.isEmpty() ? new StructType() : StructType.fromDDL(outputs);
    assertFails(
        IllegalArgumentException.class,
        message,
        () -> FerrySpark.withColumns(frame, List.of(inputs.split(" ")), declared, _ -> {}));
  }

  @Test
  void badColumnsAreRefusedAtTheCall() {
    Dataset<Row> frame =
        spark()
            .range(1)
            .selectExpr("id", "'a' text", "1.5 price", "array(array(1)) deep", "1 twin", "2 twin");
    assertRefused(frame, "idd", "y int", "no column 'idd'. Its columns are [id, text, price");
    assertRefused(frame, "id ID", "y int", "Input 'ID' is listed twice");
    assertRefused(frame, "twin", "y int", "2 columns named 'twin'");
    assertRefused(frame, "text", "y int", "Column 'text' is of type string");
    assertRefused(frame, "price", "y int", "Use double in place of decimal");
    assertRefused(frame, "deep", "y int", "Column 'deep' is of type array<array<int>>");
    assertRefused(frame, "id", "", "There is no output");
    assertRefused(frame, "id", "y date", "Column 'y' is of type date");
    assertRefused(frame, "id", "Text int", "already has a column 'Text'");
    assertRefused(frame, "id", "y int, Y int", "Output 'y' is declared twice");
    spark().conf().set("spark.sql.caseSensitive", "TRUE");
    try {
      assertRefused(frame, "ID", "y int", "no column 'ID'");
    } finally {
      spark().conf().unset("spark.sql.caseSensitive");
    }
  }

  @Test
  void wildArgumentsAreRefusedByName() {
    Dataset<Long> frame = spark().range(1);
    List<String> id = List.of("id");
    List<String> hole = Arrays.asList("id", null);
    BatchFunction function = ColumnsTest::negate;
    Class<NullPointerException> missing = NullPointerException.class;
    assertFails(missing, "frame", () -> FerrySpark.withColumns(null, id, Y, function));
    assertFails(missing, "inputs", () -> FerrySpark.withColumns(frame, null, Y, function));
    assertFails(missing, "inputs", () -> FerrySpark.withColumns(frame, hole, Y, function));
    assertFails(missing, "outputs", () -> FerrySpark.withColumns(frame, id, null, function));
    assertFails(missing, "function", () -> FerrySpark.withColumns(frame, id, Y, null));
    for (long bytes : new long[] {0, Long.MIN_VALUE}) {
      assertFails(
          IllegalArgumentException.class,
          "batchBytes must be positive, but is " + bytes,
          () -> FerrySpark.withColumns(frame, id, Y, bytes, function));
    }
  }
}
