package dev.ferry.tck.rules;

import static dev.ferry.tck.rig.Rig.KIB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import dev.ferry.DataType;
import dev.ferry.tck.rig.Kind;
import dev.ferry.tck.rig.Rig;
import dev.ferry.tck.rig.Shadowed;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.zip.CRC32;

/** Copies between views, against answers that NumPy computed. */
final class NumpyRules {
  private static final int SOURCE_SALT = 1;
  private static final int TARGET_SALT = 77777;

  private record Case(
      int line,
      DataType<?> type,
      String source,
      String sourceViews,
      String target,
      String targetViews,
      long crc32) {
    boolean sharesStorage() {
      return target.equals("same");
    }

    long largestBytes() {
      return Math.max(byteSize(type, source), byteSize(type, target));
    }
  }

  @Rule("COPY-1")
  void copiesAsNumpyDoes(Rig rig, Kind from, Kind to) throws IOException {
    replay(rig, from, to, copy -> !copy.sharesStorage());
  }

  @Rule("COPY-3")
  void copiesWithinAnArrayAsNumpyDoes(Rig rig, Kind kind) throws IOException {
    replay(rig, kind, kind, Case::sharesStorage);
  }

  private static void replay(Rig rig, Kind from, Kind to, Predicate<Case> wanted)
      throws IOException {
    long room = rig.scaled(4 * KIB, Integer.MAX_VALUE, Integer.MAX_VALUE);
    List<Case> cases =
        cases().stream()
            .filter(wanted)
            .filter(copy -> copy.largestBytes() <= Math.min(room, rig.info().maxAllocationBytes()))
            .toList();
    assertFalse(cases.isEmpty(), "No case fits the device");
    cases.forEach(copy -> replay(rig, copy, copy.type(), from, to));
  }

  private static <T> void replay(Rig rig, Case copy, DataType<T> type, Kind from, Kind to) {
    Shadowed<T> source = storage(rig, from, type, copy.source(), SOURCE_SALT);
    Shadowed<T> target =
        copy.sharesStorage() ? source : storage(rig, to, type, copy.target(), TARGET_SALT);
    rig.copy(source.view(copy.sourceViews()), target.view(copy.targetViews()));
    CRC32 crc = new CRC32();
    crc.update(rig.assertMatchesShadow(rig.stream(), target));
    assertEquals(copy.crc32(), crc.getValue(), "The CRC of NumPy's case in line " + copy.line());
    rig.assertMatchesShadowAndClear();
  }

  private static <T> Shadowed<T> storage(
      Rig rig, Kind kind, DataType<T> type, String shape, int salt) {
    byte[] bytes = new byte[(int) byteSize(type, shape)];
    for (int k = 0; k < bytes.length; k++) {
      bytes[k] = (byte) (((k + salt) * 2654435761L) >>> 13);
    }
    return rig.holding(bytes, kind, type, Shadowed.layoutOf(shape), Shadowed.numbersOf(shape));
  }

  private static long byteSize(DataType<?> type, String shape) {
    return Arrays.stream(Shadowed.numbersOf(shape)).reduce(type.byteSize(), (a, b) -> a * b);
  }

  private static List<Case> cases() throws IOException {
    List<String> lines =
        Resources.readLines(
            requireNonNull(NumpyRules.class.getResource("numpy-copies.tsv")), UTF_8);
    return IntStream.range(1, lines.size()).mapToObj(k -> parse(k + 1, lines.get(k))).toList();
  }

  private static Case parse(int line, String text) {
    List<String> cells = Splitter.on('\t').splitToList(text);
    DataType<?> type =
        DataType.values().stream()
            .filter(known -> known.name().equals(cells.getFirst()))
            .findFirst()
            .orElseThrow();
    return new Case(
        line,
        type,
        cells.get(1),
        cells.get(2),
        cells.get(3),
        cells.get(4),
        Long.parseLong(cells.get(5), 16));
  }
}
