package dev.ferry.compiler.fold;

import static dev.ferry.compiler.ir.Instruction.Shuffle.LANES;
import static dev.ferry.compiler.ir.Operator.ADD;
import static dev.ferry.compiler.ir.Operator.AND;
import static dev.ferry.compiler.ir.Operator.EQUAL;
import static dev.ferry.compiler.ir.Operator.LESS;
import static dev.ferry.compiler.ir.Operator.LESS_OR_EQUAL;
import static dev.ferry.compiler.ir.Operator.MAX;
import static dev.ferry.compiler.ir.Operator.MIN;
import static dev.ferry.compiler.ir.Operator.MULTIPLY;
import static dev.ferry.compiler.ir.Operator.NOT;
import static dev.ferry.compiler.ir.Operator.OR;
import static dev.ferry.compiler.ir.Operator.SELECT;
import static dev.ferry.compiler.ir.Operator.SHIFT_RIGHT;
import static dev.ferry.compiler.ir.Operator.SUBTRACT;
import static dev.ferry.compiler.ir.Operator.XOR;
import static dev.ferry.compiler.ir.SumWords.DIGIT_BITS;

import dev.ferry.compiler.fold.FoldInputs.Word;
import dev.ferry.compiler.fold.Summation.Parts;
import dev.ferry.compiler.ir.Builder;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Input;
import dev.ferry.compiler.ir.Instruction.StoreLocal;
import dev.ferry.compiler.ir.LocalArray;
import dev.ferry.compiler.ir.Operator;
import dev.ferry.compiler.ir.Program;
import dev.ferry.compiler.ir.Type;
import dev.ferry.compiler.ir.Value;
import java.util.ArrayList;
import java.util.List;

/**
 * A {@link Summation} for a GPU. The order is free, so neighbouring items take neighbouring terms.
 * An item has few terms, so it clears, carries and publishes only the span of digits that they use.
 */
final class GpuSummation {
  /** A term is added to two digits, and their carries end in the next two. */
  private static final int REACH = 4;

  /** The terms whose loads are in flight together. */
  private static final int BATCH = 4;

  private static final Constant LOW = Constant.of(0);
  private static final Constant HIGH = Constant.of(1);

  private final FoldCode fold;
  private final Builder code;
  private final Summation sum;

  /** The first digit that is in use, and the one after the last. */
  private final LocalArray span;

  private GpuSummation(FoldCode fold) {
    this.fold = fold;
    code = fold.code;
    sum = new Summation(fold, REACH);
    span = code.newLocalArray(Type.INT, 2);
    code.add(new StoreLocal(span, LOW, Constant.of(sum.digits.length())));
    code.add(new StoreLocal(span, HIGH, Constant.of(0)));
  }

  /** Returns the program. The lanes of a warp, if it has them, publish their digits together. */
  static Program program(FoldCode fold) {
    GpuSummation sum = new GpuSummation(fold);
    sum.addAll();
    if (fold.lanes == 1) {
      sum.sum.publish(sum.low(), sum.high());
    } else {
      sum.publishAsAWarp();
    }
    return fold.finish();
  }

  private void addAll() {
    Value stride = Input.launchExtent(0);
    List<Value> step = fold.positionOf(stride);
    Value end = fold.inputs.get(Word.CELLS);
    int batch = Math.min(BATCH, fold.unrolling());
    fold.loop(
        fold.positionOf(code.parameters().getFirst()),
        position -> fold.op(LESS, position.getFirst(), end),
        position -> {
          Value reach = fold.op(MULTIPLY, stride, Summation.TERMS_BETWEEN_CARRIES);
          Value pause = fold.op(MIN, fold.op(ADD, position.getFirst(), reach), end);
          List<Value> next = addTerms(position, step, pause, batch);
          next = batch == 1 ? next : addTerms(next, step, pause, 1);
          sum.carry(low(), high());
          return next;
        });
  }

  /** Adds the whole batches before the item {@code end}, and returns the next position. */
  private List<Value> addTerms(List<Value> first, List<Value> step, Value end, int batch) {
    Value limit = fold.op(SUBTRACT, end, fold.op(MULTIPLY, step.getFirst(), batch - 1));
    return fold.loop(
        first,
        position -> fold.op(LESS, position.getFirst(), limit),
        position -> {
          List<Value> terms = new ArrayList<>();
          List<Value> next = position;
          while (terms.size() < batch) {
            terms.add(fold.term(next).getFirst());
            next = fold.plus(next, step);
          }
          terms.forEach(this::add);
          return next;
        });
  }

  /** Every kind of term takes one way, since lanes that part take turns. */
  private void add(Value term) {
    if (term.type().isInteger()) {
      addShifted(fold.wordOf(term), Constant.of(0));
      return;
    }
    Parts parts = sum.partsOf(term);
    Value isFinite = fold.op(LESS, parts.exponent(), sum.topExponent());
    Value isNormal = fold.op(LESS, Constant.of(0), parts.exponent());
    Value magnitude = code.compute(SELECT, isNormal, sum.withLeadingOne(parts), parts.fraction());
    Value place = fold.op(MAX, fold.op(SUBTRACT, parts.exponent(), 1), 0);
    Value counter = fold.op(MULTIPLY, sum.counterOf(parts), DIGIT_BITS);
    Value significand =
        code.compute(SELECT, isFinite, sum.signed(magnitude, parts), Constant.of(1L));
    fold.when(
        code.compute(NOT, fold.op(EQUAL, significand, 0)),
        () -> addShifted(significand, code.compute(SELECT, isFinite, place, counter)));
  }

  private void addShifted(Value significand, Value place) {
    Value from = fold.op(SHIFT_RIGHT, place, 5);
    Value to = fold.op(ADD, from, REACH);
    fold.when(
        fold.op(OR, fold.op(LESS, from, low()), fold.op(LESS, high(), to)), () -> widen(from, to));
    sum.addShifted(significand, place);
  }

  private void widen(Value from, Value to) {
    Value low = fold.op(MIN, low(), from);
    Value high = fold.op(MAX, high(), to);
    fold.forEach(
        low,
        high,
        index ->
            fold.when(
                code.compute(NOT, isInUse(index)),
                () -> code.add(new StoreLocal(sum.digits, index, Constant.of(0L)))));
    code.add(new StoreLocal(span, LOW, low));
    code.add(new StoreLocal(span, HIGH, high));
  }

  /** Atomic additions to one word take turns, so only one lane makes them. */
  private void publishAsAWarp() {
    fold.forEach(
        acrossLanes(MIN, low()),
        acrossLanes(MAX, high()),
        index -> {
          List<Value> own =
              fold.choose(
                  isInUse(index),
                  () -> List.of(code.load(sum.digits, index)),
                  () -> List.of(Constant.of(0L)));
          Value digit = acrossLanes(ADD, own.getFirst());
          fold.when(fold.op(EQUAL, fold.lane, 0), () -> sum.publishDigit(index, digit));
        });
  }

  private Value acrossLanes(Operator operator, Value own) {
    Value all = own;
    for (int distance = 1; distance < LANES; distance *= 2) {
      all = fold.op(operator, all, code.shuffle(all, fold.op(XOR, fold.lane, distance)));
    }
    return all;
  }

  private Value isInUse(Value index) {
    return fold.op(AND, fold.op(LESS_OR_EQUAL, low(), index), fold.op(LESS, index, high()));
  }

  private Value low() {
    return code.load(span, LOW);
  }

  private Value high() {
    return code.load(span, HIGH);
  }
}
