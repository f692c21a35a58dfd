package com.example.job;

import static dev.ferry.DataType.INT64;

import dev.ferry.DeviceArray;
import dev.ferry.spark.Batch;
import dev.ferry.spark.FerrySpark;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** Squares a column on the selected device, with no more of Spark than its SQL module. */
public final class Main {
  private Main() {}

  /** Prints the rows. */
  public static void main(String[] arguments) {
    SparkSession spark = SparkSession.builder().getOrCreate();
    try {
      Dataset<Row> squares =
          FerrySpark.withColumns(
              spark.range(4), List.of("id"), StructType.fromDDL("square bigint"), Main::square);
      System.out.println(squares.collectAsList());
    } finally {
      spark.stop();
    }
  }

  private static void square(Batch batch) {
    DeviceArray<Long> id = batch.column("id", INT64);
    DeviceArray<Long> square = batch.column("square", INT64);
    batch.stream().forEach(batch.rows(), i -> square.set(i, id.get(i) * id.get(i)));
  }
}
