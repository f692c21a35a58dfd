package dev.ferry.spark;

import static dev.ferry.DataType.INT64;

import dev.ferry.BackendUnavailableException;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** The application that {@link ClusterTest} submits. It writes what it saw to the file given. */
public final class ClusterJob {
  private static final CyclicBarrier BOTH = new CyclicBarrier(2);

  private ClusterJob() {}

  /** Runs on the driver. */
  public static void main(String[] arguments) throws Exception {
    SparkSession spark = SparkSession.builder().getOrCreate();
    try {
      JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
      String pid =
          context.parallelize(List.of(0), 1).map(_ -> "" + ProcessHandle.current().pid()).first();
      Files.write(
          Path.of(arguments[0]),
          List.of(
              pid,
              "assigned " + onBothGpus(spark),
              "retried " + afterAFault(spark),
              "afterwards " + onBothGpus(spark),
              "copies of Ferry " + copiesOfFerry(spark, context),
              context.parallelize(List.of(0), 1).map(_ -> withNoGpu()).first()));
    } finally {
      spark.stop();
    }
  }

  /** The two tasks wait for each other, so Spark must give each another GPU. */
  private static List<String> onBothGpus(SparkSession spark) {
    MapPartitionsFunction<Long, String> function = _ -> List.of(describe()).iterator();
    Dataset<String> seen = spark.range(0, 2, 1, 2).mapPartitions(function, Encoders.STRING());
    return seen.collectAsList().stream().sorted().toList();
  }

  private static String describe() throws Exception {
    Device device = FerrySpark.device();
    device.synchronize();
    BOTH.await(60, TimeUnit.SECONDS);
    return "%s on %s with %s bytes"
        .formatted(
            TaskContext.get().resourcesJMap().get("gpu").addresses()[0],
            device.info().selector(),
            device.memory().usedBytes() + device.memory().pinnedUsedBytes());
  }

  /** Each task's first attempt divides by zero on its device, and its second by one. */
  private static Row afterAFault(SparkSession spark) {
    BatchFunction function =
        batch -> {
          long attempt = TaskContext.get().attemptNumber();
          DeviceArray<Long> id = batch.column("id", INT64);
          DeviceArray<Long> y = batch.column("y", INT64);
          batch.stream().forEach(batch.rows(), i -> y.set(i, 2 * id.get(i) / attempt));
        };
    return FerrySpark.withColumns(
            spark.range(0, 1000, 1, 4),
            List.of("id"),
            StructType.fromDDL("y bigint"),
            8192,
            function)
        .selectExpr("count(*)", "sum(y)")
        .first();
  }

  /** Counts the class loaders from which an RDD's job and two sessions get Ferry. */
  private static long copiesOfFerry(SparkSession spark, JavaSparkContext context) {
    MapFunction<Long, Integer> copy = _ -> System.identityHashCode(FerrySpark.class);
    return Stream.of(
            context.parallelize(List.of(0L), 1).map(copy::call).first(),
            spark.range(0, 1, 1, 1).map(copy, Encoders.INT()).first(),
            spark.newSession().range(0, 1, 1, 1).map(copy, Encoders.INT()).first())
        .distinct()
        .count();
  }

  private static String withNoGpu() {
    System.setProperty("ferry.backend", "auto");
    try {
      return "fell back to " + FerrySpark.device().info();
    } catch (BackendUnavailableException e) {
      return e.getMessage();
    }
  }
}
