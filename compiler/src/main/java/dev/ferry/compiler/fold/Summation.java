package dev.ferry.compiler.fold;

import static dev.ferry.compiler.ir.Operator.ADD;
import static dev.ferry.compiler.ir.Operator.AND;
import static dev.ferry.compiler.ir.Operator.BELOW;
import static dev.ferry.compiler.ir.Operator.EQUAL;
import static dev.ferry.compiler.ir.Operator.LESS;
import static dev.ferry.compiler.ir.Operator.MIN;
import static dev.ferry.compiler.ir.Operator.MULTIPLY;
import static dev.ferry.compiler.ir.Operator.NEGATE;
import static dev.ferry.compiler.ir.Operator.OR;
import static dev.ferry.compiler.ir.Operator.SELECT;
import static dev.ferry.compiler.ir.Operator.SHIFT_LEFT;
import static dev.ferry.compiler.ir.Operator.SHIFT_RIGHT;
import static dev.ferry.compiler.ir.Operator.SUBTRACT;
import static dev.ferry.compiler.ir.Operator.XOR;

import dev.ferry.ExactSum;
import dev.ferry.compiler.fold.FoldInputs.Word;
import dev.ferry.compiler.ir.Builder;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Input;
import dev.ferry.compiler.ir.Instruction.AtomicAdd;
import dev.ferry.compiler.ir.Instruction.Clear;
import dev.ferry.compiler.ir.Instruction.StoreLocal;
import dev.ferry.compiler.ir.LocalArray;
import dev.ferry.compiler.ir.Program;
import dev.ferry.compiler.ir.Type;
import dev.ferry.compiler.ir.Value;
import java.math.BigInteger;
import java.util.List;

/**
 * An exact sum (LAMBDA-6). Each item adds its terms into one wide fixed-point number, whose 32-bit
 * digits are held in longs so that carries can wait, and then adds those digits to the workspace.
 * After the digits come counts of the terms that are not finite.
 */
public final class Summation {
  /** A term adds less than 2^52 to a digit, so this many can be added between two carries. */
  private static final long TERMS_BETWEEN_CARRIES = 1 << 10;

  private static final int DIGIT_BITS = 32;
  private static final long DIGIT_MASK = 0xffff_ffffL;
  private static final double[] NON_FINITE = {
    Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.NaN
  };

  private final FoldCode fold;
  private final Builder code;
  private final Type type;
  private final LocalArray digits;

  private Summation(FoldCode fold) {
    this.fold = fold;
    code = fold.code;
    type = fold.types().getFirst();
    digits = code.newLocalArray(Type.LONG, wordsFor(type));
  }

  /** Returns how many words of the workspace a sum takes. They must be zero before it starts. */
  public static int wordsFor(Type type) {
    return NON_FINITE.length + (type == Type.DOUBLE ? 68 : type == Type.FLOAT ? 11 : 4);
  }

  /** Returns the sum that a launch left in these words. */
  public static ExactSum read(Type type, long[] words) {
    int count = words.length - NON_FINITE.length;
    BigInteger total = BigInteger.ZERO;
    for (int i = count - 1; i >= 0; i--) {
      total = total.shiftLeft(DIGIT_BITS).add(BigInteger.valueOf(words[i]));
    }
    double unit = type == Type.DOUBLE ? Double.MIN_VALUE : type == Type.FLOAT ? Float.MIN_VALUE : 1;
    ExactSum sum = ExactSum.ofUnits(total.multiply(ExactSum.of(unit).units()));
    for (int i = 0; i < NON_FINITE.length; i++) {
      sum = words[count + i] == 0 ? sum : sum.plus(ExactSum.of(NON_FINITE[i]));
    }
    return sum;
  }

  /** The order is free, so on a GPU neighbouring items take neighbouring terms. */
  static Program program(FoldCode fold, Processor processor) {
    boolean interleaves = processor == Processor.GPU;
    Summation sum = new Summation(fold);
    fold.code.add(new Clear(sum.digits));
    Value step = interleaves ? Input.launchExtent(0) : Constant.of(1L);
    Value end = interleaves ? fold.inputs.get(Word.CELLS) : fold.end;
    fold.loop(
        fold.positionOf(interleaves ? fold.run : fold.start),
        position -> fold.op(LESS, position.getFirst(), end),
        position -> {
          Value reach = fold.op(MULTIPLY, step, TERMS_BETWEEN_CARRIES);
          Value pause = fold.op(MIN, fold.op(ADD, position.getFirst(), reach), end);
          List<Value> next = sum.addTerms(position, step, pause);
          sum.carry();
          return next;
        });
    sum.publish();
    return fold.finish();
  }

  /** Adds the terms from a position up to the item {@code end}, and returns the next position. */
  private List<Value> addTerms(List<Value> first, Value step, Value end) {
    return fold.loop(
        first,
        position -> fold.op(LESS, position.getFirst(), end),
        position -> {
          add(fold.term(position).getFirst());
          return fold.advance(position, step);
        });
  }

  private void add(Value term) {
    Value bits = fold.wordOf(term);
    if (type.isInteger()) {
      addTo(Constant.of(0), fold.op(AND, bits, DIGIT_MASK));
      addTo(Constant.of(1), fold.op(SHIFT_RIGHT, bits, DIGIT_BITS));
      return;
    }
    int fractionBits = (type == Type.DOUBLE ? Double.PRECISION : Float.PRECISION) - 1;
    int topExponent = type == Type.DOUBLE ? 0x7ff : 0xff;
    Value sign = fold.op(SHIFT_RIGHT, bits, 63);
    Value fraction = fold.op(AND, bits, (1L << fractionBits) - 1);
    Value exponent =
        fold.op(AND, code.cast(fold.op(SHIFT_RIGHT, bits, fractionBits), Type.INT), topExponent);
    Value place = fold.op(SUBTRACT, exponent, 1);
    fold.either(
        fold.op(BELOW, place, topExponent - 1),
        () -> addShifted(signed(fold.op(OR, fraction, 1L << fractionBits), sign), place),
        () ->
            fold.either(
                fold.op(EQUAL, exponent, 0),
                () -> addShifted(signed(fraction, sign), Constant.of(0)),
                () -> countNonFinite(fraction, sign)));
  }

  /** The sign is 0 or -1. */
  private Value signed(Value magnitude, Value sign) {
    return fold.op(SUBTRACT, fold.op(XOR, magnitude, sign), sign);
  }

  private void countNonFinite(Value fraction, Value sign) {
    Value infinity = code.compute(NEGATE, code.cast(sign, Type.INT));
    Value kind = code.compute(SELECT, fold.op(EQUAL, fraction, 0), infinity, Constant.of(2));
    addTo(fold.op(ADD, kind, digits.length() - NON_FINITE.length), Constant.of(1L));
  }

  /** Adds {@code significand} times 2 to the power {@code place}. */
  private void addShifted(Value significand, Value place) {
    Value digit = fold.op(SHIFT_RIGHT, place, 5);
    Value shift = fold.op(AND, place, DIGIT_BITS - 1);
    addTo(digit, fold.op(AND, fold.op(SHIFT_LEFT, significand, shift), DIGIT_MASK));
    Value rest =
        fold.op(SHIFT_RIGHT, significand, fold.op(SUBTRACT, Constant.of(DIGIT_BITS), shift));
    addTo(fold.op(ADD, digit, 1), rest);
  }

  private void addTo(Value index, Value addend) {
    code.add(new StoreLocal(digits, index, fold.op(ADD, code.load(digits, index), addend)));
  }

  /** Brings each digit back to 32 bits. They may have either sign, so that most are 0. */
  private void carry() {
    fold.loop(
        List.of(Constant.of(0), Constant.of(0L)),
        state -> fold.op(LESS, state.getFirst(), digits.length()),
        state -> {
          Value index = state.getFirst();
          Value whole = fold.op(ADD, code.load(digits, index), state.getLast());
          Value digit = code.cast(code.cast(whole, Type.INT), Type.LONG);
          code.add(new StoreLocal(digits, index, digit));
          Value carry = fold.op(SHIFT_RIGHT, fold.op(SUBTRACT, whole, digit), DIGIT_BITS);
          return List.of(fold.op(ADD, index, 1), carry);
        });
  }

  /** Adds the digits that are not 0 to the total. */
  private void publish() {
    fold.loop(
        List.of(Constant.of(0)),
        state -> fold.op(LESS, state.getFirst(), digits.length()),
        state -> {
          Value digit = code.load(digits, state.getFirst());
          Value place = code.cast(state.getFirst(), Type.LONG);
          fold.either(
              fold.op(EQUAL, digit, 0),
              () -> {},
              () -> code.add(new AtomicAdd(fold.inputs.workspace(), place, digit)));
          return List.of(fold.op(ADD, state.getFirst(), 1));
        });
  }
}
