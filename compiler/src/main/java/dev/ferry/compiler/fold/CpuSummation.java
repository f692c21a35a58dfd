package dev.ferry.compiler.fold;

import static dev.ferry.compiler.fold.Summation.DIGIT_BITS;
import static dev.ferry.compiler.fold.Summation.DIGIT_MASK;
import static dev.ferry.compiler.ir.Operator.ADD;
import static dev.ferry.compiler.ir.Operator.AND;
import static dev.ferry.compiler.ir.Operator.EQUAL;
import static dev.ferry.compiler.ir.Operator.LESS;
import static dev.ferry.compiler.ir.Operator.MAX;
import static dev.ferry.compiler.ir.Operator.MIN;
import static dev.ferry.compiler.ir.Operator.MULTIPLY;
import static dev.ferry.compiler.ir.Operator.OR;
import static dev.ferry.compiler.ir.Operator.SHIFT_LEFT;
import static dev.ferry.compiler.ir.Operator.SHIFT_RIGHT;
import static dev.ferry.compiler.ir.Operator.SUBTRACT;

import dev.ferry.compiler.ir.Builder;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Instruction.Clear;
import dev.ferry.compiler.ir.Instruction.StoreLocal;
import dev.ferry.compiler.ir.LocalArray;
import dev.ferry.compiler.ir.Program;
import dev.ferry.compiler.ir.Type;
import dev.ferry.compiler.ir.Value;
import java.util.List;

/**
 * A {@link Summation} for a CPU, in which each item takes a run of terms, a block at a time.
 *
 * <p>A block of doubles is first tried in a way that compilers make into vector code. Adding a
 * large <i>pivot</i> rounds a term to a whole number of the pivot's last places, which the sum's
 * bits show. A second pivot takes the exact remainder in the same way. If no term has any bit left
 * after that, two sums of integers are the block's sum.
 */
final class CpuSummation {
  private static final int BLOCK = (int) Summation.TERMS_BETWEEN_CARRIES;
  private static final int FRACTION_BITS = Double.PRECISION - 1;

  /** The first pivot's exponent is this much above the largest term's, so that a sum keeps it. */
  private static final int HEADROOM = 2;

  private final FoldCode fold;
  private final Builder code;
  private final Summation sum;
  private final LocalArray block;

  private CpuSummation(FoldCode fold) {
    this.fold = fold;
    code = fold.code;
    sum = new Summation(fold, 0);
    block = code.newLocalArray(fold.types().getFirst(), BLOCK);
  }

  static Program program(FoldCode fold) {
    new CpuSummation(fold).addAll();
    return fold.finish();
  }

  private void addAll() {
    Value first = Constant.of(0);
    Value end = Constant.of(sum.digits.length());
    code.add(new Clear(sum.digits));
    fold.loop(
        fold.positionOf(fold.start),
        position -> fold.op(LESS, position.getFirst(), fold.end),
        position -> {
          Value left = fold.op(SUBTRACT, fold.end, position.getFirst());
          Value count = code.cast(fold.op(MIN, left, BLOCK), Type.INT);
          List<Value> next = fill(position, count);
          if (block.type() == Type.DOUBLE) {
            addByPivots(count);
          } else {
            addEach(count);
          }
          sum.carry(first, end);
          return next;
        });
    sum.publish(first, end);
  }

  /** Puts so many terms in the block, a row at a time, and returns the next position. */
  private List<Value> fill(List<Value> first, Value count) {
    return Subtrees.valueOf(
        fold.loop(
            Subtrees.after(Constant.of(0), first),
            state -> fold.op(LESS, state.getFirst(), count),
            state -> {
              Value filled = state.getFirst();
              List<Value> position = Subtrees.valueOf(state);
              Value room = code.cast(fold.op(SUBTRACT, count, filled), Type.LONG);
              Value length = fold.lengthInRow(position, room);
              Value taken = code.cast(length, Type.INT);
              fold.forEach(
                  Constant.of(0),
                  taken,
                  index -> {
                    List<Value> term =
                        fold.term(fold.alongRow(position, code.cast(index, Type.LONG)));
                    code.add(new StoreLocal(block, fold.op(ADD, filled, index), term.getFirst()));
                  });
              return Subtrees.after(fold.op(ADD, filled, taken), fold.toRowsEnd(position, length));
            }));
  }

  private void addEach(Value count) {
    fold.forEach(Constant.of(0), count, index -> sum.add(code.load(block, index)));
  }

  private void addByPivots(Value count) {
    Value high = fold.op(MAX, fold.op(ADD, largestExponent(count), HEADROOM), FRACTION_BITS + 1);
    Value low = fold.op(SUBTRACT, high, FRACTION_BITS);
    Value highPivot = pivot(high);
    Value lowPivot = pivot(low);
    Value zero = Constant.of(0L);
    List<Value> totals =
        fold.loop(
            List.of(Constant.of(0), zero, zero, zero),
            state -> fold.op(LESS, state.getFirst(), count),
            state -> {
              Value term = code.load(block, state.getFirst());
              Value upper = fold.op(ADD, term, highPivot);
              Value rest = fold.op(SUBTRACT, term, fold.op(SUBTRACT, upper, highPivot));
              Value lower = fold.op(ADD, rest, lowPivot);
              Value lost = fold.op(SUBTRACT, rest, fold.op(SUBTRACT, lower, lowPivot));
              return List.of(
                  fold.op(ADD, state.getFirst(), 1),
                  fold.op(ADD, state.get(1), fold.wordOf(upper)),
                  fold.op(ADD, state.get(2), fold.wordOf(lower)),
                  fold.op(OR, state.get(3), fold.wordOf(lost)));
            });
    Value isFinite = fold.op(LESS, high, sum.topExponent() - 1);
    Value lostNothing = fold.op(EQUAL, fold.op(SHIFT_LEFT, totals.get(3), 1), 0);
    fold.either(
        fold.op(AND, isFinite, lostNothing),
        () -> {
          addPlaces(totals.get(1), count, high);
          addPlaces(totals.get(2), count, low);
        },
        () -> addEach(count));
  }

  private Value largestExponent(Value count) {
    return fold.loop(
            List.of(Constant.of(0), Constant.of(0)),
            state -> fold.op(LESS, state.getFirst(), count),
            state -> {
              Value exponent = sum.partsOf(code.load(block, state.getFirst())).exponent();
              return List.of(
                  fold.op(ADD, state.getFirst(), 1), fold.op(MAX, state.getLast(), exponent));
            })
        .getLast();
  }

  /** Returns one and a half times a power of two, which has room for terms of either sign. */
  private Value pivot(Value exponent) {
    Value power = fold.op(SHIFT_LEFT, code.cast(exponent, Type.LONG), FRACTION_BITS);
    return code.reinterpret(fold.op(OR, power, 1L << (FRACTION_BITS - 1)), Type.DOUBLE);
  }

  /** Adds what so many sums with a pivot, whose bits add up to {@code bits}, had besides it. */
  private void addPlaces(Value bits, Value count, Value exponent) {
    Value pivots = fold.op(MULTIPLY, fold.wordOf(pivot(exponent)), code.cast(count, Type.LONG));
    Value places = fold.op(SUBTRACT, bits, pivots);
    Value place = fold.op(SUBTRACT, exponent, 1);
    sum.addShifted(fold.op(AND, places, DIGIT_MASK), place);
    sum.addShifted(fold.op(SHIFT_RIGHT, places, DIGIT_BITS), fold.op(ADD, place, DIGIT_BITS));
  }
}
