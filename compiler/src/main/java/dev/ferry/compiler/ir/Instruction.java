package dev.ferry.compiler.ir;

import java.util.ArrayList;
import java.util.List;

/** One step within a block. An index is in range when it is used, because a check comes first. */
public sealed interface Instruction {
  /** Returns the values that it reads. */
  default List<Value> operands() {
    return List.of();
  }

  /** Returns the variables that it defines. */
  default List<Variable> results() {
    return List.of();
  }

  /** Applies an operator. */
  record Compute(Variable result, Operator operator, List<Value> operands) implements Instruction {
    @Override
    public List<Variable> results() {
      return List.of(result);
    }

    /** Returns one operand. */
    public Value operand(int index) {
      return operands.get(index);
    }
  }

  /** Reads one part of an element. There is a LONG index for each axis. */
  record Load(Variable result, ArraySlot array, List<Value> indices, int part)
      implements Instruction {
    @Override
    public List<Value> operands() {
      return indices;
    }

    @Override
    public List<Variable> results() {
      return List.of(result);
    }
  }

  /** Writes one part of an element. */
  record Store(ArraySlot array, List<Value> indices, int part, Value value) implements Instruction {
    @Override
    public List<Value> operands() {
      List<Value> operands = new ArrayList<>(indices);
      operands.add(value);
      return operands;
    }
  }

  /** Adds to an element of an INT or LONG array of rank 1, whatever other items add to it. */
  record AtomicAdd(ArraySlot array, Value index, Value value) implements Instruction {
    @Override
    public List<Value> operands() {
      return List.of(index, value);
    }
  }

  /** Sets every element of a local array to zero. */
  record Clear(LocalArray array) implements Instruction {}

  /** Reads a local array at an INT index. */
  record LoadLocal(Variable result, LocalArray array, Value index) implements Instruction {
    @Override
    public List<Value> operands() {
      return List.of(index);
    }

    @Override
    public List<Variable> results() {
      return List.of(result);
    }
  }

  /** Writes a local array at an INT index. */
  record StoreLocal(LocalArray array, Value index, Value value) implements Instruction {
    @Override
    public List<Value> operands() {
      return List.of(index, value);
    }
  }

  /** Reads a table at an INT index. */
  record Lookup(Variable result, Table table, Value index) implements Instruction {
    @Override
    public List<Value> operands() {
      return List.of(index);
    }

    @Override
    public List<Variable> results() {
      return List.of(result);
    }
  }

  /**
   * Gives the value that another lane has here, by its INT number. Each aligned group of {@link
   * #LANES} items is a warp, whose items are its lanes, and all of them must come here together.
   * Only CUDA has it.
   */
  record Shuffle(Variable result, Value value, Value lane) implements Instruction {
    /** The items in a warp. */
    public static final int LANES = 32;

    @Override
    public List<Value> operands() {
      return List.of(value, lane);
    }

    @Override
    public List<Variable> results() {
      return List.of(result);
    }
  }

  /** Calls a function. Nothing is recursive. */
  record Call(List<Variable> results, Function callee, List<Value> operands)
      implements Instruction {}

  /** Ends the item as {@link Exit.Fail} does, unless the condition holds. */
  record Check(Value condition, Fault fault, List<Value> values) implements Instruction {
    @Override
    public List<Value> operands() {
      List<Value> operands = new ArrayList<>(values);
      operands.add(condition);
      return operands;
    }
  }

  /**
   * Says which of the user's items the following code works for, where one item of the launch does
   * the work of several. Faults and races are reported with this LONG. It rises within an item of
   * the launch, but another item of the launch may have both lower and higher ones.
   */
  record StartItem(Value item) implements Instruction {
    @Override
    public List<Value> operands() {
      return List.of(item);
    }
  }

  /** Says where the following code comes from. The file's name is the user's text. */
  record Line(String file, int number) implements Instruction {}
}
