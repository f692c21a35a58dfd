package dev.ferry.compiler.fold;

import static dev.ferry.compiler.ir.Operator.ADD;
import static dev.ferry.compiler.ir.Operator.AND;
import static dev.ferry.compiler.ir.Operator.BELOW;
import static dev.ferry.compiler.ir.Operator.EQUAL;
import static dev.ferry.compiler.ir.Operator.LESS;
import static dev.ferry.compiler.ir.Operator.NEGATE;
import static dev.ferry.compiler.ir.Operator.NOT;
import static dev.ferry.compiler.ir.Operator.OR;
import static dev.ferry.compiler.ir.Operator.SELECT;
import static dev.ferry.compiler.ir.Operator.SHIFT_LEFT;
import static dev.ferry.compiler.ir.Operator.SHIFT_RIGHT;
import static dev.ferry.compiler.ir.Operator.SUBTRACT;
import static dev.ferry.compiler.ir.Operator.XOR;
import static dev.ferry.compiler.ir.SumWords.DIGIT_BITS;

import dev.ferry.compiler.ir.Builder;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Instruction.AtomicAdd;
import dev.ferry.compiler.ir.Instruction.StoreLocal;
import dev.ferry.compiler.ir.LocalArray;
import dev.ferry.compiler.ir.SumWords;
import dev.ferry.compiler.ir.Type;
import dev.ferry.compiler.ir.Value;
import java.util.List;

/**
 * An exact sum (LAMBDA-6) for a driver. Each item adds its terms into {@link SumWords} of its own,
 * and then adds those to the workspace.
 */
final class Summation {
  /** A term adds less than 2^52 to a digit, so this many can be added between two carries. */
  static final long TERMS_BETWEEN_CARRIES = 1 << 10;

  static final long DIGIT_MASK = 0xffff_ffffL;

  /** The fields of a floating term. The sign is 0 or -1. */
  record Parts(Value sign, Value exponent, Value fraction) {}

  final LocalArray digits;

  private final FoldCode fold;
  private final Builder code;
  private final Type type;

  /** Starts a sum with so many spare digits at its end, which stay 0. */
  Summation(FoldCode fold, int spare) {
    this.fold = fold;
    code = fold.code;
    type = fold.types().getFirst();
    digits = code.newLocalArray(Type.LONG, SumWords.countFor(type) + spare);
  }

  void add(Value term) {
    if (type.isInteger()) {
      addShifted(fold.wordOf(term), Constant.of(0));
      return;
    }
    Parts parts = partsOf(term);
    Value place = fold.op(SUBTRACT, parts.exponent(), 1);
    fold.either(
        fold.op(BELOW, place, topExponent() - 1),
        () -> addShifted(signed(withLeadingOne(parts), parts), place),
        () ->
            fold.either(
                fold.op(EQUAL, parts.exponent(), 0),
                () -> addShifted(signed(parts.fraction(), parts), Constant.of(0)),
                () -> addTo(counterOf(parts), Constant.of(1L))));
  }

  Parts partsOf(Value term) {
    Value bits = fold.wordOf(term);
    Value sign = fold.op(SHIFT_RIGHT, bits, 63);
    Value fraction = fold.op(AND, bits, (1L << fractionBits()) - 1);
    Value upper = code.cast(fold.op(SHIFT_RIGHT, bits, fractionBits()), Type.INT);
    return new Parts(sign, fold.op(AND, upper, topExponent()), fraction);
  }

  private int fractionBits() {
    return (type == Type.DOUBLE ? Double.PRECISION : Float.PRECISION) - 1;
  }

  /** Returns the exponent of the terms that are not finite. */
  int topExponent() {
    return type == Type.DOUBLE ? 0x7ff : 0xff;
  }

  Value withLeadingOne(Parts parts) {
    return fold.op(OR, parts.fraction(), 1L << fractionBits());
  }

  Value signed(Value magnitude, Parts parts) {
    return fold.op(SUBTRACT, fold.op(XOR, magnitude, parts.sign()), parts.sign());
  }

  /** Returns the word that counts a term which is not finite. */
  Value counterOf(Parts parts) {
    Value infinity = code.compute(NEGATE, code.cast(parts.sign(), Type.INT));
    Value isInfinite = fold.op(EQUAL, parts.fraction(), 0);
    Value kind = code.compute(SELECT, isInfinite, infinity, Constant.of(2));
    return fold.op(ADD, kind, SumWords.firstCounter(type));
  }

  /** Adds {@code significand} times 2 to the power {@code place}. */
  void addShifted(Value significand, Value place) {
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

  /** Brings these digits back to 32 bits. They may have either sign, so that most are 0. */
  void carry(Value first, Value end) {
    fold.loop(
        List.of(first, Constant.of(0L)),
        state -> fold.op(LESS, state.getFirst(), end),
        state -> {
          Value index = state.getFirst();
          Value whole = fold.op(ADD, code.load(digits, index), state.getLast());
          Value digit = code.cast(code.cast(whole, Type.INT), Type.LONG);
          code.add(new StoreLocal(digits, index, digit));
          Value carry = fold.op(SHIFT_RIGHT, fold.op(SUBTRACT, whole, digit), DIGIT_BITS);
          return List.of(fold.op(ADD, index, 1), carry);
        });
  }

  /** Adds these digits to the total. */
  void publish(Value first, Value end) {
    fold.forEach(first, end, index -> publishDigit(index, code.load(digits, index)));
  }

  void publishDigit(Value index, Value digit) {
    Value place = code.cast(index, Type.LONG);
    fold.when(
        code.compute(NOT, fold.op(EQUAL, digit, 0)),
        () -> code.add(new AtomicAdd(fold.inputs.workspace(), place, digit)));
  }
}
