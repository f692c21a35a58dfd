package dev.ferry.spark;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoder;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Spark's {@code mapPartitions}, arranged so that a frame's own columns come through unchanged. */
final class Partitions {
  private Partitions() {}

  /** Applies {@code function}, whose rows are those of {@code frame} and then {@code added}. */
  static Dataset<Row> map(
      Dataset<?> frame, StructType added, MapPartitionsFunction<Row, Row> function) {
    // Spark hands one function's objects straight to the next unless a projection parts them.
    // Renaming is one, and also tells apart the columns that a join left with one name.
    StructField[] own = frame.schema().fields();
    Dataset<Row> source =
        frame.toDF(
            IntStream.range(0, own.length).mapToObj(i -> "ferry_in_" + i).toArray(String[]::new));
    StructField[] all = new StructField[own.length + added.length()];
    StructField[] numbered = new StructField[all.length];
    for (int i = 0; i < all.length; i++) {
      all[i] = i < own.length ? own[i] : added.apply(i - own.length);
      numbered[i] =
          new StructField(
              "ferry_out_" + i, all[i].dataType(), all[i].nullable(), all[i].metadata());
    }
    Dataset<Row> mapped =
        source
            .as(exactEncoder(source.schema()))
            .mapPartitions(function, exactEncoder(new StructType(numbered)));
    StructField[] encoded = mapped.schema().fields();
    Column[] restored = new Column[all.length];
    Arrays.setAll(restored, i -> restore(encoded[i], all[i]));
    return mapped.select(restored);
  }

  /** An encoder forgets parts of some types, such as the units of an interval. */
  private static Column restore(StructField encoded, StructField original) {
    Column column = functions.col(encoded.name());
    if (!encoded.dataType().equals(original.dataType())) {
      column = column.cast(original.dataType());
    }
    return column.as(original.name(), original.metadata());
  }

  /**
   * Uses {@code java.time}: the calendar of {@code java.sql} lacks ten days, and would move them.
   */
  private static Encoder<Row> exactEncoder(StructType schema) {
    SQLConf settings = SQLConf.get().clone();
    settings.setConfString("spark.sql.datetime.java8API.enabled", "true");
    return SQLConf.withExistingConf(settings, () -> Encoders.row(schema));
  }
}
