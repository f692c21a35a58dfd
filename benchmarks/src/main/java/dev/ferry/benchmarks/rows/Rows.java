package dev.ferry.benchmarks.rows;

import com.google.common.collect.Lists;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import dev.ferry.benchmarks.harness.Contender;
import dev.ferry.benchmarks.harness.Row;
import java.util.ArrayList;
import java.util.List;

/** The catalogue. */
public final class Rows {
  static final int KIB = 1 << 10;
  static final int MIB = 1 << 20;

  private Rows() {}

  /** Returns every row, with the baselines and targets that hold for {@code backend}. */
  public static List<Row> on(String backend) {
    List<Row> rows = new ArrayList<>(BulkRows.on(backend));
    rows.addAll(SmallCopyRows.on(backend));
    rows.addAll(AllocationRows.on(backend));
    rows.addAll(StridedRows.all());
    rows.addAll(StreamRows.on(backend));
    rows.addAll(LambdaRows.on(backend));
    rows.addAll(ReplayRows.on(backend));
    rows.addAll(InterchangeRows.all());
    rows.addAll(BlasRows.on(backend));
    rows.addAll(GrowthRows.all());
    rows.addAll(FootprintRows.all());
    // These come last so that certify, which splits the list among JVMs, imports each library once.
    rows.addAll(PeerRows.all());
    rows.addAll(SolverRows.on(backend));
    return rows;
  }

  /** Returns Ferry's contender and then the baselines'. */
  static List<Contender> against(Contender ferry, List<Contender> baselines) {
    return Lists.asList(ferry, baselines.toArray(Contender[]::new));
  }

  /** Cuts {@code array} into sub-buffers of {@code length}. */
  static <T> List<NdArray<T>> pieces(NdArray<T> array, int length) {
    List<NdArray<T>> pieces = new ArrayList<>();
    for (long start = 0; start < array.length(); start += length) {
      pieces.add(array.subBuffer(start, length));
    }
    return pieces;
  }

  /** Queues a copy of each source to the target at its place. */
  static <T> void copyEach(Stream stream, List<NdArray<T>> sources, List<NdArray<T>> targets) {
    for (int i = 0; i < sources.size(); i++) {
      stream.copy(sources.get(i), targets.get(i));
    }
  }
}
