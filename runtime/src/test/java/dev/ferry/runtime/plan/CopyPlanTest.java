package dev.ferry.runtime.plan;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.HostArray;
import dev.ferry.internal.Shape;
import dev.ferry.internal.View;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;

/** Plans against a model that maps each target byte to its source byte, one element at a time. */
class CopyPlanTest {
  private static final int ELEMENT = 2;

  /** A view with {@code extents}, cut from a larger array whose axes lie in a random order. */
  private static Shape randomShape(Random random, long[] extents) {
    List<Integer> order = new ArrayList<>(IntStream.range(0, extents.length).boxed().toList());
    if (random.nextBoolean()) {
      Collections.shuffle(order, random);
    }
    long[] steps = random.longs(extents.length, 0, 4).map(n -> n == 3 ? 2 : 1).toArray();
    long[] margins = random.longs(extents.length, 0, 4).map(n -> n / 3).toArray();
    long[] stored = order.stream().mapToLong(a -> extents[a] * steps[a] + margins[a]).toArray();
    long length = Arrays.stream(stored).reduce(1, (a, b) -> a * b);
    HostArray<Short> view =
        HostArray.of(new short[(int) length])
            .reshape(stored)
            .permute(IntStream.range(0, extents.length).map(order::indexOf).toArray());
    for (int axis = 0; axis < extents.length; axis++) {
      view = view.slice(axis, margins[axis], view.extent(axis), steps[axis]);
    }
    Shape shape = View.of(view, "view").shape();
    return shape.at(shape.byteOffset() + (random.nextBoolean() ? 0 : Long.MAX_VALUE - (1 << 20)));
  }

  private record Case(CopyPlan plan, Map<Long, Long> expected) {
    static Case of(long seed) {
      Random random = new Random(seed);
      long[] extents = random.longs(random.nextInt(5), 1, 6).toArray();
      Shape source = randomShape(random, extents);
      Shape target = randomShape(random, extents);
      Map<Long, Long> expected = new HashMap<>();
      for (long element = 0; element < source.length(); element++) {
        for (int b = 0; b < ELEMENT; b++) {
          expected.put(offset(target, element) + b, offset(source, element) + b);
        }
      }
      return new Case(CopyPlan.between(source, target), expected);
    }

    private static long offset(Shape shape, long element) {
      long offset = shape.byteOffset();
      long rest = element;
      for (int axis = 0; axis < shape.rank(); axis++) {
        offset += rest % shape.extent(axis) * shape.stride(axis) * ELEMENT;
        rest /= shape.extent(axis);
      }
      return offset;
    }
  }

  private static Map<Long, Long> moves(List<CopyPlan> plans) {
    Map<Long, Long> moves = new HashMap<>();
    for (CopyPlan plan : plans) {
      plan.forEachRun(
          (source, target) -> {
            for (long b = 0; b < plan.runBytes(); b++) {
              assertEquals(null, moves.put(target + b, source + b), "a byte is written twice");
            }
          });
    }
    return moves;
  }

  private static List<CopyPlan> pieces(Chunks chunks) {
    return LongStream.range(0, chunks.count()).mapToObj(chunks::get).toList();
  }

  @Property(seed = "1")
  void aPlanMovesExactlyTheViewsBytesInTheFewestLoops(@ForAll long seed) {
    Case copy = Case.of(seed);
    CopyPlan plan = copy.plan();
    assertEquals(copy.expected(), moves(List.of(plan)));
    assertEquals(copy.expected(), moves(List.of(plan.reversed().reversed())));
    assertEquals(
        Collections.max(copy.expected().keySet()) + 1, plan.targetOffset() + plan.targetSpan());
    assertEquals(
        Collections.max(copy.expected().values()) + 1, plan.sourceOffset() + plan.sourceSpan());
    long innerSource = plan.runBytes();
    long innerTarget = plan.runBytes();
    for (int axis = plan.rank() - 1; axis >= 0; axis--) {
      assertTrue(plan.extent(axis) > 1, plan::toString);
      assertTrue(
          axis == 0 || plan.targetStride(axis - 1) > plan.targetStride(axis), plan::toString);
      assertFalse(
          plan.sourceStride(axis) == innerSource && plan.targetStride(axis) == innerTarget,
          plan::toString);
      innerSource = plan.sourceStride(axis) * plan.extent(axis);
      innerTarget = plan.targetStride(axis) * plan.extent(axis);
    }
  }

  @Property(seed = "2")
  void packingThenUnpackingIsTheCopy(@ForAll long seed) {
    Case copy = Case.of(seed);
    Map<Long, Long> buffer = moves(List.of(copy.plan().packing(64)));
    Map<Long, Long> result = moves(List.of(copy.plan().unpacking(64)));
    result.replaceAll((_, inBuffer) -> buffer.get(inBuffer));
    assertEquals(copy.expected(), result);
    assertEquals(64 + copy.plan().byteSize() - 1, Collections.max(buffer.keySet()));
  }

  @Property(seed = "3")
  void chunksFitTheirBufferAndAddUpToTheCopy(
      @ForAll long seed, @ForAll @LongRange(min = 1, max = 300) long maxBytes) {
    Case copy = Case.of(seed);
    List<CopyPlan> bySize = pieces(Chunks.bySize(copy.plan(), maxBytes));
    List<CopyPlan> bySpan = pieces(Chunks.byTargetSpan(copy.plan(), maxBytes));
    assertEquals(copy.expected(), moves(bySize));
    assertEquals(copy.expected(), moves(bySpan));
    bySize.forEach(piece -> assertTrue(piece.byteSize() <= maxBytes, piece::toString));
    bySpan.forEach(piece -> assertTrue(piece.targetSpan() <= maxBytes, piece::toString));
  }

  @Property(seed = "4")
  void noPieceOfAShiftOverwritesALaterPiecesSource(
      @ForAll long seed,
      @ForAll @LongRange(min = -40, max = 40) long distance,
      @ForAll @LongRange(min = 1, max = 50) long maxBytes) {
    Random random = new Random(seed);
    Shape shape = randomShape(random, random.longs(random.nextInt(4), 1, 6).toArray()).at(100);
    Map<Long, Long> written = new HashMap<>();
    Chunks.forEachInShiftOrder(
        CopyPlan.between(shape, shape.at(100 + distance)),
        maxBytes,
        piece -> {
          Map<Long, Long> moves = moves(List.of(piece));
          assertTrue(Collections.disjoint(written.keySet(), moves.values()), piece::toString);
          written.putAll(moves);
        });
    assertEquals(shape.byteSize(), written.size());
  }
}
