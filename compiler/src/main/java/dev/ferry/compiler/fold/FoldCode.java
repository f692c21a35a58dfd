package dev.ferry.compiler.fold;

import static dev.ferry.compiler.ir.Operator.ADD;
import static dev.ferry.compiler.ir.Operator.AND;
import static dev.ferry.compiler.ir.Operator.DIVIDE;
import static dev.ferry.compiler.ir.Operator.EQUAL;
import static dev.ferry.compiler.ir.Operator.LESS;
import static dev.ferry.compiler.ir.Operator.LESS_OR_EQUAL;
import static dev.ferry.compiler.ir.Operator.MIN;
import static dev.ferry.compiler.ir.Operator.MULTIPLY;
import static dev.ferry.compiler.ir.Operator.SELECT;
import static dev.ferry.compiler.ir.Operator.SHIFT_RIGHT;
import static dev.ferry.compiler.ir.Operator.SUBTRACT;
import static java.util.Objects.requireNonNull;

import dev.ferry.compiler.fold.FoldInputs.Word;
import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.compiler.ir.BasicBlock;
import dev.ferry.compiler.ir.Builder;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Element;
import dev.ferry.compiler.ir.Exit;
import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.ir.Input;
import dev.ferry.compiler.ir.Instruction.StartItem;
import dev.ferry.compiler.ir.Instruction.Store;
import dev.ferry.compiler.ir.Operator;
import dev.ferry.compiler.ir.Program;
import dev.ferry.compiler.ir.Type;
import dev.ferry.compiler.ir.Value;
import dev.ferry.compiler.pass.Passes;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Writes one program of a fold, with loops and choices in place of blocks. */
final class FoldCode {
  /** A row of values, each of several numbers, in an array. */
  interface Cells {
    List<Value> get(Value index);

    void set(Value index, List<Value> value);
  }

  final Builder code;
  final FoldInputs inputs;

  /** The number of this item's run of cells, and that run's first cell and end. */
  final Value run;

  final Value start;
  final Value end;

  /** Which of the items that share the run this is, as an INT. */
  final Value lane;

  /** How many items share a run. */
  final int lanes;

  private final Function term;
  private final @Nullable Function combiner;

  /** Starts a program in which {@code lanes} items share each run: one, or a warp. */
  FoldCode(String name, Function term, @Nullable Function combiner, FoldInputs inputs, int lanes) {
    this.lanes = lanes;
    this.term = term;
    this.combiner = combiner;
    this.inputs = inputs;
    code = new Builder(name, List.of(Type.LONG));
    Value item = code.parameters().getFirst();
    run = lanes == 1 ? item : op(SHIFT_RIGHT, item, Integer.numberOfTrailingZeros(lanes));
    lane = op(AND, code.cast(item, Type.INT), lanes - 1);
    start = code.compute(MULTIPLY, run, inputs.get(Word.RUN));
    end = code.compute(MIN, code.compute(ADD, start, inputs.get(Word.RUN)), inputs.get(Word.CELLS));
  }

  Program finish() {
    code.end(new Exit.Return(List.of()));
    return new Program(Passes.withoutChecks(code.finish(List.of()), new BitSet()), 0);
  }

  /** Returns the types of a value's numbers. */
  List<Type> types() {
    return term.results();
  }

  /** Returns how many terms and joins may be written in a row, in code that stays small. */
  int unrolling() {
    return unrolling(combiner == null ? List.of(term) : List.of(term, combiner));
  }

  /** Returns how many times these may be written in a row, in code that stays small. */
  static int unrolling(List<Function> functions) {
    int size = functions.stream().mapToInt(Function::size).sum();
    boolean hasArrays = functions.stream().anyMatch(it -> !it.localArrays().isEmpty());
    return hasArrays || size > 60 ? 1 : size > 16 ? 4 : 16;
  }

  Value op(Operator operator, Value a, Value b) {
    return code.compute(operator, a, b);
  }

  /** Applies an operator to a value and a constant of its type, or to a distance for a shift. */
  Value op(Operator operator, Value a, long b) {
    boolean shifts = operator.name().startsWith("SHIFT");
    return code.compute(operator, a, new Constant(shifts ? Type.INT : a.type(), b));
  }

  /** Writes {@code while (test(state)) state = body(state)}, and returns the last state. */
  List<Value> loop(
      List<Value> first,
      java.util.function.Function<List<Value>, Value> test,
      UnaryOperator<List<Value>> body) {
    BasicBlock header = code.newBlock(Builder.typesOf(first));
    boolean isReached = code.current() != null;
    code.jump(header, first);
    code.moveTo(isReached ? header : null);
    List<Value> state = List.copyOf(header.parameters());
    BasicBlock after = code.branch(test.apply(state));
    code.jump(header, body.apply(state));
    code.moveTo(after);
    return state;
  }

  /** Writes a loop over the numbers from {@code first} up to {@code end}. */
  void forEach(Value first, Value end, Consumer<Value> body) {
    loop(
        List.of(first),
        state -> op(LESS, state.getFirst(), end),
        state -> {
          body.accept(state.getFirst());
          return List.of(op(ADD, state.getFirst(), 1));
        });
  }

  /** Writes {@code condition ? ifTrue : ifFalse}. */
  List<Value> choose(Value condition, Supplier<List<Value>> ifTrue, Supplier<List<Value>> ifFalse) {
    BasicBlock otherwise = code.branch(condition);
    List<Value> first = ifTrue.get();
    BasicBlock after = code.newBlock(Builder.typesOf(first));
    code.jump(after, first);
    code.moveTo(otherwise);
    code.jump(after, ifFalse.get());
    code.moveTo(after);
    return List.copyOf(after.parameters());
  }

  /** Writes {@code if (condition) then; else otherwise;}. */
  void either(Value condition, Runnable then, Runnable otherwise) {
    choose(condition, () -> nothingAfter(then), () -> nothingAfter(otherwise));
  }

  /** Writes {@code if (condition) then;}. */
  void when(Value condition, Runnable then) {
    either(condition, then, () -> {});
  }

  /** Returns one of two values, both of which have been worked out. */
  List<Value> select(Value condition, List<Value> ifTrue, List<Value> ifFalse) {
    List<Value> numbers = new ArrayList<>();
    for (int i = 0; i < ifTrue.size(); i++) {
      numbers.add(code.compute(SELECT, condition, ifTrue.get(i), ifFalse.get(i)));
    }
    return numbers;
  }

  /** Returns the value that another lane of the warp has. */
  List<Value> shuffle(List<Value> value, Value from) {
    return value.stream().map(number -> code.shuffle(number, from)).toList();
  }

  /** Returns a value that stands for none. */
  List<Value> zeros() {
    return types().stream().<Value>map(Constant::zero).toList();
  }

  private static List<Value> nothingAfter(Runnable step) {
    step.run();
    return List.of();
  }

  /**
   * Returns the <i>position</i> of one of the user's items: its number and then, above rank 1, its
   * coordinates.
   */
  List<Value> positionOf(Value item) {
    List<Value> position = new ArrayList<>(List.of(item));
    Value rest = item;
    for (int axis = term.parameters().size() - 1; axis > 0; axis--) {
      Value outer = op(DIVIDE, rest, inputs.extent(axis));
      position.add(1, op(SUBTRACT, rest, op(MULTIPLY, outer, inputs.extent(axis))));
      rest = outer;
    }
    if (position.size() > 1) {
      position.add(1, rest);
    }
    return position;
  }

  /** Returns whether the row that a position is in has {@code count} items from there on. */
  Value rowHas(List<Value> position, Value count) {
    return position.size() == 1
        ? Constant.of(true)
        : op(LESS_OR_EQUAL, op(ADD, position.getLast(), count), inputs.extent(position.size() - 2));
  }

  /** Returns how many items the row has from a position on, or {@code most} if that is less. */
  Value lengthInRow(List<Value> position, Value most) {
    return position.size() == 1
        ? most
        : op(MIN, most, op(SUBTRACT, inputs.extent(position.size() - 2), position.getLast()));
  }

  /** Returns the position so many items on, which lies in the same row or starts the next. */
  List<Value> toRowsEnd(List<Value> position, Value distance) {
    List<Value> none = Collections.nCopies(position.size(), Constant.of(0L));
    return plus(position, alongRow(none, distance));
  }

  /** Returns the position so many items on, which lies in the same row. */
  List<Value> alongRow(List<Value> position, Value distance) {
    List<Value> next = new ArrayList<>(position);
    next.set(0, op(ADD, position.getFirst(), distance));
    if (position.size() > 1) {
      next.set(position.size() - 1, op(ADD, position.getLast(), distance));
    }
    return next;
  }

  /** Returns the position so many items on. */
  List<Value> advance(List<Value> position, Value distance) {
    List<Value> next = alongRow(position, distance);
    return position.size() == 1
        ? next
        : choose(rowHas(next, Constant.of(1L)), () -> next, () -> positionOf(next.getFirst()));
  }

  /** Returns the position of the sum of two items' numbers, with no division and no branch. */
  List<Value> plus(List<Value> position, List<Value> step) {
    List<Value> next = new ArrayList<>();
    for (int i = 0; i < position.size(); i++) {
      next.add(op(ADD, position.get(i), step.get(i)));
    }
    for (int i = position.size() - 1; i > 1; i--) {
      Value extent = inputs.extent(i - 1);
      List<Value> both = next.subList(i - 1, i + 1);
      List<Value> carried =
          List.of(op(ADD, both.getFirst(), 1), op(SUBTRACT, both.getLast(), extent));
      Collections.copy(both, select(op(LESS, both.getLast(), extent), both, carried));
    }
    return next;
  }

  /** Writes the user's term, and returns its value. */
  List<Value> term(List<Value> position) {
    code.add(new StartItem(position.getFirst()));
    return Passes.inline(
        term, position.subList(position.size() > 1 ? 1 : 0, position.size()), code);
  }

  /** Says that the joins which follow are for the items of this cell. */
  void startCell(Value cell) {
    code.add(new StartItem(op(MULTIPLY, cell, inputs.get(Word.ITEMS_PER_CELL))));
  }

  /** Writes the user's combiner, and returns its value. */
  List<Value> combine(List<Value> left, List<Value> right) {
    return Passes.inline(requireNonNull(combiner), concat(left, right), code);
  }

  static List<Value> concat(List<Value> first, List<Value> second) {
    List<Value> both = new ArrayList<>(first);
    both.addAll(second);
    return both;
  }

  /** Leaves the run's total for the next level, and in {@code output} if there is no other run. */
  void leave(List<Value> total, @Nullable Element output) {
    workspace(Word.TARGET).set(run, total);
    if (output != null) {
      when(
          op(EQUAL, Input.launchExtent(0), lanes),
          () -> output(output).set(Constant.of(0L), total));
    }
  }

  /** Returns the cells that start at this place in the workspace, where each number is a word. */
  Cells workspace(Word place) {
    return new Cells() {
      @Override
      public List<Value> get(Value index) {
        List<Value> numbers = new ArrayList<>();
        for (Type type : types()) {
          Value word = code.load(inputs.workspace(), at(index, numbers.size()), 0);
          Value bits = type.byteSize() == 4 ? code.cast(word, Type.INT) : word;
          numbers.add(type.isFloating() ? code.reinterpret(bits, type) : bits);
        }
        return numbers;
      }

      @Override
      public void set(Value index, List<Value> value) {
        for (int i = 0; i < value.size(); i++) {
          code.add(new Store(inputs.workspace(), at(index, i), 0, wordOf(value.get(i))));
        }
      }

      private List<Value> at(Value index, int number) {
        Value first = op(ADD, inputs.get(place), op(MULTIPLY, index, types().size()));
        return List.of(op(ADD, first, number));
      }
    };
  }

  /** Returns the bits of a number, as a LONG. */
  Value wordOf(Value number) {
    Type bits = number.type().byteSize() == 4 ? Type.INT : Type.LONG;
    return code.cast(
        number.type().isFloating() ? code.reinterpret(number, bits) : number, Type.LONG);
  }

  /** Returns the elements of the user's array of results. */
  Cells output(Element element) {
    ArraySlot array = inputs.output(element);
    return new Cells() {
      @Override
      public List<Value> get(Value index) {
        List<Value> parts = new ArrayList<>();
        while (parts.size() < element.parts()) {
          parts.add(code.load(array, List.of(index), parts.size()));
        }
        return parts;
      }

      @Override
      public void set(Value index, List<Value> value) {
        for (int part = 0; part < value.size(); part++) {
          code.add(new Store(array, List.of(index), part, value.get(part)));
        }
      }
    };
  }
}
