package dev.ferry.compiler.fold;

import static dev.ferry.compiler.ir.Operator.ABS;
import static dev.ferry.compiler.ir.Operator.ADD;
import static dev.ferry.compiler.ir.Operator.AND;
import static dev.ferry.compiler.ir.Operator.EQUAL;
import static dev.ferry.compiler.ir.Operator.LESS;
import static dev.ferry.compiler.ir.Operator.MIN;
import static dev.ferry.compiler.ir.Operator.NOT;
import static dev.ferry.compiler.ir.Operator.SHIFT_LEFT;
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
import java.util.function.UnaryOperator;

/**
 * A {@link Summation} for a CPU, in which each item takes a run of terms, a block at a time.
 *
 * <p>A block of doubles is added in floating-point steps that compilers make into vector code.
 * Adding and subtracting a <i>pivot</i>, a power of two above twice the terms' total size, splits
 * each term exactly into a coarse part and a remainder. The coarse parts add up with no rounding in
 * any order, and the remainders are split again.
 */
final class CpuSummation {
  private static final int BLOCK = (int) Summation.TERMS_BETWEEN_CARRIES;
  private static final int QUARTER = BLOCK / 4;

  /** Fewer terms than this are quicker to add one by one. */
  private static final int FEW = 128;

  /** A split takes about 40 bits from the block. What is left after so many is added one by one. */
  private static final int MAX_SPLITS = 5;

  /** A block of a smaller size has a finite pivot. */
  private static final double MAX_SIZE = 0x1p1020;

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
            fold.either(fold.op(LESS, count, FEW), () -> addEach(count), () -> addBySplits(count));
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

  private void addBySplits(Value count) {
    LocalArray parts = code.newLocalArray(Type.DOUBLE, QUARTER);
    Value zero = Constant.of(0.0);
    fold.forEach(count, Constant.of(BLOCK), at -> code.add(new StoreLocal(block, at, zero)));
    fold.loop(
        List.of(Constant.of(0)),
        state -> fold.op(LESS, state.getFirst(), MAX_SPLITS + 1),
        state -> {
          Value size = total(parts, at -> code.compute(ABS, code.load(block, at)));
          Value canSplit =
              fold.op(
                  AND,
                  fold.op(LESS, state.getFirst(), MAX_SPLITS),
                  fold.op(
                      AND, fold.op(LESS, zero, size), fold.op(LESS, size, Constant.of(MAX_SIZE))));
          return fold.choose(
              canSplit,
              () -> {
                Value pivot = pivotFor(size);
                sum.add(total(parts, at -> split(at, pivot)));
                return List.of(fold.op(ADD, state.getFirst(), 1));
              },
              () -> {
                fold.when(code.compute(NOT, fold.op(EQUAL, size, zero)), () -> addEach(count));
                return List.of(Constant.of(MAX_SPLITS + 1));
              });
        });
  }

  private Value pivotFor(Value size) {
    Value exponent = code.cast(fold.op(ADD, sum.partsOf(size).exponent(), 2), Type.LONG);
    return code.reinterpret(fold.op(SHIFT_LEFT, exponent, Double.PRECISION - 1), Type.DOUBLE);
  }

  /** Leaves a term's remainder in the block, and returns its coarse part. */
  private Value split(Value index, Value pivot) {
    Value term = code.load(block, index);
    Value coarse = fold.op(SUBTRACT, fold.op(ADD, term, pivot), pivot);
    code.add(new StoreLocal(block, index, fold.op(SUBTRACT, term, coarse)));
    return coarse;
  }

  /**
   * Adds up a value for each index of the block. No compiler may reorder a floating-point sum, so
   * this adds distant values side by side, into ever fewer {@code parts}.
   */
  private Value total(LocalArray parts, UnaryOperator<Value> value) {
    addQuarters(value, parts, QUARTER);
    for (int length = QUARTER / 4; length > 1; length /= 4) {
      addQuarters(at -> code.load(parts, at), parts, length);
    }
    return sumOfFour(at -> code.load(parts, at), Constant.of(0), 1);
  }

  private void addQuarters(UnaryOperator<Value> value, LocalArray parts, int length) {
    fold.forEach(
        Constant.of(0),
        Constant.of(length),
        at -> code.add(new StoreLocal(parts, at, sumOfFour(value, at, length))));
  }

  private Value sumOfFour(UnaryOperator<Value> value, Value first, int step) {
    Value low = fold.op(ADD, value.apply(first), value.apply(fold.op(ADD, first, step)));
    Value third = value.apply(fold.op(ADD, first, 2L * step));
    return fold.op(ADD, low, fold.op(ADD, third, value.apply(fold.op(ADD, first, 3L * step))));
  }
}
