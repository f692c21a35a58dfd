package dev.ferry.spark;

import static dev.ferry.DataType.FLOAT32;
import static dev.ferry.spark.LocalSpark.spark;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.DeviceArray;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;

/**
 * Times one method as a Java UDF and as a kernel, and writes a table to {@code
 * target/udf-comparison.md}. Its name keeps it out of a build; docs/spark.md has the command.
 */
class UdfComparison {
  /** The JIT compiler has all of Spark to get through before it comes to a kernel. */
  private static final int WARM_UPS = 4;

  private static final int RUNS = 3;

  /** The logistic map, which is chaotic: one wrong bit would show in the checksum. */
  private static float iterate(float start, int rounds) {
    float x = start;
    for (int round = 0; round < rounds; round++) {
      x = 3.9f * x * (1 - x);
    }
    return x;
  }

  private static Dataset<Row> byUdf(Dataset<Row> frame, int rounds) {
    UDF1<Float, Float> udf = x -> iterate(x, rounds);
    return frame.withColumn("y", functions.udf(udf, DataTypes.FloatType).apply(frame.col("x")));
  }

  private static Dataset<Row> byFerry(Dataset<Row> frame, int rounds) {
    return FerrySpark.withColumns(
        frame,
        List.of("x"),
        StructType.fromDDL("y float"),
        batch -> {
          DeviceArray<Float> x = batch.column("x", FLOAT32);
          DeviceArray<Float> y = batch.column("y", FLOAT32);
          batch.stream().forEach(batch.rows(), i -> y.set(i, iterate(x.get(i), rounds)));
        });
  }

  private record Timing(long checksum, double seconds) {
    /** Takes the median of the runs after those that warm up. */
    static Timing of(Supplier<Dataset<Row>> job) {
      long checksum = 0;
      double[] seconds = new double[WARM_UPS + RUNS];
      for (int run = 0; run < seconds.length; run++) {
        long start = System.nanoTime();
        checksum = job.get().selectExpr("sum(hash(x, y))").first().getLong(0);
        seconds[run] = (System.nanoTime() - start) / 1e9;
      }
      Arrays.sort(seconds, WARM_UPS, seconds.length);
      return new Timing(checksum, seconds[WARM_UPS + RUNS / 2]);
    }
  }

  @Test
  void compare() throws Exception {
    List<String> lines = new ArrayList<>();
    lines.add("Device: " + LocalSpark.taskDevice().info());
    lines.add("| Rounds a row | Rows | Java UDF, ns a row | Ferry, ns a row | Speed-up |");
    lines.add("|--:|--:|--:|--:|--:|");
    for (int[] size : new int[][] {{1, 2_000_000}, {5000, 200_000}}) {
      int rounds = size[0];
      int rows = size[1] * Integer.getInteger("scale", 1);
      Dataset<Row> frame =
          spark().range(0, rows, 1, 2).selectExpr("float((id + 0.5d) / " + rows + ") x");
      Timing udf = Timing.of(() -> byUdf(frame, rounds));
      Timing ferry = Timing.of(() -> byFerry(frame, rounds));
      assertEquals(udf.checksum(), ferry.checksum());
      lines.add(
          String.format(
              Locale.ROOT,
              "| %,d | %,d | %,.0f | %,.0f | %.2f |",
              rounds,
              rows,
              udf.seconds() * 1e9 / rows,
              ferry.seconds() * 1e9 / rows,
              udf.seconds() / ferry.seconds()));
      Files.write(Path.of("target", "udf-comparison.md"), lines);
    }
  }
}
