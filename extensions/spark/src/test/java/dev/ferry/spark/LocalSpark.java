package dev.ferry.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.base.Throwables;
import dev.ferry.Device;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.function.Executable;

/** The one {@code local[2]} session of a test JVM, which Spark stops when the JVM ends. */
final class LocalSpark {
  /** With the variables in the POM, these keep every socket of Spark's on loopback. */
  static final Map<String, String> LOOPBACK =
      Map.of(
          "spark.driver.host", "127.0.0.1",
          "spark.driver.bindAddress", "127.0.0.1",
          "spark.ui.enabled", "false",
          "spark.master.rest.enabled", "false");

  private static final AtomicReference<Device> SEEN = new AtomicReference<>();
  private static SparkSession session;

  private LocalSpark() {}

  static synchronized SparkSession spark() {
    if (session == null) {
      assertEquals("127.0.0.1", System.getenv("SPARK_LOCAL_IP"), "SPARK_LOCAL_IP");
      System.getProperties().putIfAbsent("ferry.backend", "cpu");
      SparkSession.Builder builder = SparkSession.builder().master("local[2]").appName("tests");
      LOOPBACK.forEach(builder::config);
      session =
          builder
              .config("spark.sql.shuffle.partitions", "2")
              .config("spark.sql.warehouse.dir", "target/warehouse")
              .getOrCreate();
    }
    return session;
  }

  static JavaSparkContext context() {
    return JavaSparkContext.fromSparkContext(spark().sparkContext());
  }

  /** Returns the device that a new task gets. */
  static Device taskDevice() {
    context().parallelize(List.of(0), 1).foreach(_ -> SEEN.set(FerrySpark.device()));
    return SEEN.get();
  }

  static void assertNoMemoryInUse(Device device) {
    assertEquals(0, device.memory().usedBytes(), "device bytes");
    assertEquals(0, device.memory().pinnedUsedBytes(), "pinned bytes");
  }

  /** Checks that {@code action} throws, with a {@code type} that says {@code text} as a cause. */
  static void assertFails(Class<? extends Throwable> type, String text, Executable action) {
    Throwable thrown = assertThrows(Throwable.class, action);
    assertTrue(
        Throwables.getCausalChain(thrown).stream()
            .anyMatch(cause -> type.isInstance(cause) && cause.getMessage().contains(text)),
        () -> "No '" + text + "' in " + Throwables.getStackTraceAsString(thrown));
  }
}
