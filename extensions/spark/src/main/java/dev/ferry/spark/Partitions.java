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
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Spark's {@code mapPartitions}, arranged so that a frame's own columns come through unchanged. */
final class Partitions {
  private Partitions() {}

  /**
   * Applies {@code function} to rows of the type {@link #carried} for those of {@code frame}. It
   * returns them with {@code added} at the end.
   */
  static Dataset<Row> map(
      Dataset<?> frame, StructType added, MapPartitionsFunction<Row, Row> function) {
    // Spark hands one function's objects straight to the next unless a projection parts them.
    // Renaming is one, and also tells apart the columns that a join left with one name.
    StructField[] own = frame.schema().fields();
    String[] names =
        IntStream.range(0, own.length).mapToObj(i -> "ferry_in_" + i).toArray(String[]::new);
    Column[] inputs = new Column[own.length];
    Arrays.setAll(inputs, i -> convert(names[i], own[i].dataType(), carried(own[i].dataType())));
    Dataset<Row> source = frame.toDF(names).select(inputs);
    StructField[] all = new StructField[own.length + added.length()];
    StructField[] numbered = new StructField[all.length];
    for (int i = 0; i < all.length; i++) {
      all[i] = i < own.length ? own[i] : added.apply(i - own.length);
      numbered[i] =
          new StructField(
              "ferry_out_" + i, carried(all[i].dataType()), all[i].nullable(), all[i].metadata());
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
    return convert(encoded.name(), encoded.dataType(), original.dataType())
        .as(original.name(), original.metadata());
  }

  private static Column convert(String name, DataType source, DataType target) {
    return source.equals(target) ? functions.col(name) : functions.col(name).cast(target).as(name);
  }

  /**
   * Returns the type in which values pass through. Spark's strings need not be valid UTF-8, and
   * decoding would replace their bad bytes. A map's keys stay strings, since arrays hash at random.
   */
  private static DataType carried(DataType type) {
    return switch (type) {
      case StringType _ -> DataTypes.BinaryType;
      case ArrayType array -> new ArrayType(carried(array.elementType()), array.containsNull());
      case MapType map ->
          new MapType(map.keyType(), carried(map.valueType()), map.valueContainsNull());
      case StructType struct ->
          new StructType(
              Arrays.stream(struct.fields())
                  .map(
                      field ->
                          new StructField(
                              field.name(),
                              carried(field.dataType()),
                              field.nullable(),
                              field.metadata()))
                  .toArray(StructField[]::new));
      default -> type;
    };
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
