package dev.ferry.compiler.fold;

import static dev.ferry.compiler.fold.Summation.DIGIT_MASK;
import static dev.ferry.compiler.ir.Operator.ADD;
import static dev.ferry.compiler.ir.Operator.AND;
import static dev.ferry.compiler.ir.Operator.LESS;
import static dev.ferry.compiler.ir.Operator.MAX;
import static dev.ferry.compiler.ir.Operator.MIN;
import static dev.ferry.compiler.ir.Operator.OR;
import static dev.ferry.compiler.ir.Operator.SHIFT_LEFT;
import static dev.ferry.compiler.ir.Operator.SHIFT_RIGHT;
import static dev.ferry.compiler.ir.Operator.SUBTRACT;
import static dev.ferry.compiler.ir.SumWords.DIGIT_BITS;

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
 * A {@link Summation} for a CPU's driver, in which each item takes a run of terms, a block at a
 * time.
 *
 * <p>A block of doubles is added in steps that LLVM makes into vector code. A <i>pivot</i> is 1.5
 * times a power of two that is at least twice the largest term. Adding it to a term rounds that to
 * a coarse part, which can be read from the sum's bits as an integer. Those add up in any order,
 * and the remainders are split again.
 */
final class CpuSummation {
  private static final int BLOCK = (int) Summation.TERMS_BETWEEN_CARRIES;
  private static final int FRACTION_BITS = Double.PRECISION - 1;

  /**
   * A round takes about 100 bits from the block. What is left after so many is added one by one.
   */
  private static final int MAX_ROUNDS = 3;

  /** A pivot with a lower biased exponent stays finite when a term is added. */
  private static final int PIVOT_EXPONENTS = 0x7fe;

  /** A term is so many of a pivot's last digits, at most 2^51, and a remainder. */
  private record Split(Value units, Value remainder) {}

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
    code.add(new Clear(sum.digits));
    fold.loop(
        fold.positionOf(fold.start),
        position -> fold.op(LESS, position.getFirst(), fold.end),
        position -> {
          Value left = fold.op(SUBTRACT, fold.end, position.getFirst());
          Value count = code.cast(fold.op(MIN, left, BLOCK), Type.INT);
          List<Value> next = fill(position, count);
          if (block.type() == Type.DOUBLE) {
            addBySplits(count);
          } else {
            addEach(count);
          }
          return next;
        });
    carry();
    sum.publish(Constant.of(0), Constant.of(sum.digits.length()));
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
    carry();
  }

  private void carry() {
    sum.carry(Constant.of(0), Constant.of(sum.digits.length()));
  }

  private void addBySplits(Value count) {
    fold.loop(
        List.of(Constant.of(0), largestOf(count)),
        state -> fold.op(LESS, Constant.of(0L), state.getLast()),
        state -> {
          Value round = state.getFirst();
          Value exponent = fold.op(ADD, fold.op(SHIFT_RIGHT, state.getLast(), FRACTION_BITS), 2);
          return fold.choose(
              fold.op(
                  AND, fold.op(LESS, round, MAX_ROUNDS), fold.op(LESS, exponent, PIVOT_EXPONENTS)),
              () -> List.of(fold.op(ADD, round, 1), splitTwice(count, exponent)),
              () -> {
                addEach(count);
                return List.of(round, Constant.of(0L));
              });
        });
  }

  /** Returns the bits of the largest magnitude in the block. */
  private Value largestOf(Value count) {
    return fold.loop(
            List.of(Constant.of(0), Constant.of(0L)),
            state -> fold.op(LESS, state.getFirst(), count),
            state ->
                List.of(
                    fold.op(ADD, state.getFirst(), 1),
                    larger(state.getLast(), code.load(block, state.getFirst()))))
        .getLast();
  }

  /** Adds two coarse parts of each term, and returns the bits of the largest remainder. */
  private Value splitTwice(Value count, Value exponent) {
    Value next = fold.op(MAX, fold.op(SUBTRACT, exponent, FRACTION_BITS), 1);
    Value zero = Constant.of(0L);
    List<Value> totals =
        fold.loop(
            List.of(Constant.of(0), zero, zero, zero),
            state -> fold.op(LESS, state.getFirst(), count),
            state -> {
              Value index = state.getFirst();
              Split first = split(code.load(block, index), exponent);
              Split second = split(first.remainder(), next);
              code.add(new StoreLocal(block, index, second.remainder()));
              return List.of(
                  fold.op(ADD, index, 1),
                  fold.op(ADD, state.get(1), first.units()),
                  fold.op(ADD, state.get(2), second.units()),
                  larger(state.get(3), second.remainder()));
            });
    addUnits(totals.get(1), exponent);
    addUnits(totals.get(2), next);
    return totals.get(3);
  }

  /** Adds them in halves, which are so small that no run has enough of them to need a carry. */
  private void addUnits(Value units, Value exponent) {
    Value place = code.cast(fold.op(SUBTRACT, exponent, 1), Type.INT);
    sum.addShifted(fold.op(AND, units, DIGIT_MASK), place);
    sum.addShifted(fold.op(SHIFT_RIGHT, units, DIGIT_BITS), fold.op(ADD, place, DIGIT_BITS));
  }

  private Split split(Value term, Value exponent) {
    Value bits =
        fold.op(OR, fold.op(SHIFT_LEFT, exponent, FRACTION_BITS), 1L << (FRACTION_BITS - 1));
    Value pivot = code.reinterpret(bits, Type.DOUBLE);
    Value rounded = fold.op(ADD, term, pivot);
    return new Split(
        fold.op(SUBTRACT, fold.wordOf(rounded), bits),
        fold.op(SUBTRACT, term, fold.op(SUBTRACT, rounded, pivot)));
  }

  private Value larger(Value bits, Value term) {
    return fold.op(MAX, bits, fold.op(AND, fold.wordOf(term), Long.MAX_VALUE));
  }
}
