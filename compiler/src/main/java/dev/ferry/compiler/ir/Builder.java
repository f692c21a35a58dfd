package dev.ferry.compiler.ir;

import dev.ferry.compiler.ir.Instruction.Call;
import dev.ferry.compiler.ir.Instruction.Check;
import dev.ferry.compiler.ir.Instruction.Compute;
import dev.ferry.compiler.ir.Instruction.Line;
import dev.ferry.compiler.ir.Instruction.Load;
import dev.ferry.compiler.ir.Instruction.LoadLocal;
import dev.ferry.compiler.ir.Instruction.Lookup;
import dev.ferry.compiler.ir.Instruction.Shuffle;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes a function, block by block. It checks types, and leaves out each computation whose result
 * it can tell. After an exit it is at no block: what is written then can never run, and is dropped.
 */
public final class Builder {
  private final String name;
  private final BasicBlock entry;
  private final List<@Nullable Compute> definitions = new ArrayList<>();
  private final Identities identities = new Identities(this);
  private @Nullable BasicBlock current;
  private int localArrays;
  private int size;

  /** Starts at the first block of a function. */
  public Builder(String name, List<Type> parameters) {
    this.name = name;
    entry = newBlock(parameters);
    current = entry;
  }

  /** Returns the function's parameters. */
  public List<Value> parameters() {
    return List.copyOf(entry.parameters());
  }

  /** Returns the function, without the blocks that nothing leads to. */
  public Function finish(List<Type> results) {
    return new Function(name, results, entry, definitions.size());
  }

  /** Returns how many instructions and blocks have been written. */
  public int size() {
    return size;
  }

  /** Returns a new block with parameters of these types. */
  public BasicBlock newBlock(List<Type> parameters) {
    size++;
    return new BasicBlock(newVariables(parameters));
  }

  /** Returns a new local array. */
  public LocalArray newLocalArray(Type type, int length) {
    return new LocalArray(localArrays++, type, length);
  }

  /** Goes on writing at the end of {@code block}, or nowhere. A later exit replaces its old one. */
  public void moveTo(@Nullable BasicBlock block) {
    current = block;
  }

  /** Returns the block that is being written, or null if this point cannot be reached. */
  public @Nullable BasicBlock current() {
    return current;
  }

  /** Returns the instruction that computes {@code value}, if an operator does. */
  public @Nullable Compute definition(Value value) {
    return value instanceof Variable variable ? definitions.get(variable.id()) : null;
  }

  /** Applies any operator but the two that need to be told their result's type. */
  public Value compute(Operator operator, Value... operands) {
    Type type =
        switch (operator) {
          case EQUAL, LESS, LESS_OR_EQUAL, BELOW -> Type.BOOL;
          case LEADING_ZEROS, TRAILING_ZEROS, BIT_COUNT -> Type.INT;
          case SELECT -> operands[1].type();
          default -> operands[0].type();
        };
    return compute(operator, type, List.of(operands));
  }

  /** Applies an operator whose result has this type. */
  public Value compute(Operator operator, Type type, List<Value> operands) {
    checkTypes(operator, operands);
    Value known = identities.simplify(operator, type, operands);
    if (known != null) {
      return known;
    }
    Compute compute = new Compute(newVariable(type), operator, operands);
    definitions.set(compute.result().id(), compute);
    add(compute);
    return compute.result();
  }

  private static void checkTypes(Operator operator, List<Value> operands) {
    Type first = operands.getFirst().type();
    Type last = operands.getLast().type();
    boolean agree =
        switch (operator) {
          case SHIFT_LEFT, SHIFT_RIGHT, SHIFT_RIGHT_UNSIGNED ->
              first.isInteger() && last == Type.INT;
          case SELECT -> first == Type.BOOL && last != Type.BOOL && operands.get(1).type() == last;
          default -> first == last;
        };
    if (!agree) {
      throw new IllegalStateException(operator + " cannot take " + first + " and " + last);
    }
  }

  /** Returns Java's cast of a number. */
  public Value cast(Value value, Type type) {
    return compute(Operator.CAST, type, List.of(value));
  }

  /** Returns the number of another type that has the same bits. */
  public Value reinterpret(Value value, Type type) {
    return compute(Operator.REINTERPRET, type, List.of(value));
  }

  /** Reads one part of an element. */
  public Value load(ArraySlot array, List<Value> indices, int part) {
    Variable result = newVariable(array.element().type());
    add(new Load(result, array, indices, part));
    return result;
  }

  /** Reads a local array. */
  public Value load(LocalArray array, Value index) {
    Variable result = newVariable(array.type());
    add(new LoadLocal(result, array, index));
    return result;
  }

  /** Reads a table. */
  public Value load(Table table, Value index) {
    if (index instanceof Constant at && at.word() >= 0 && at.word() < table.entries().size()) {
      return table.entries().get((int) at.word());
    }
    Variable result = newVariable(table.type());
    add(new Lookup(result, table, index));
    return result;
  }

  /** Returns the value that another lane of the warp has. */
  public Value shuffle(Value value, Value lane) {
    Variable result = newVariable(value.type());
    add(new Shuffle(result, value, lane));
    return result;
  }

  /** Calls a function, and returns its results. */
  public List<Value> call(Function callee, List<Value> arguments) {
    List<Variable> results = newVariables(callee.results());
    add(new Call(results, callee, arguments));
    return List.copyOf(results);
  }

  /** Fails the item unless {@code condition} holds. */
  public void check(Value condition, Fault fault, List<Value> values) {
    if (!condition.equals(Constant.of(true))) {
      add(new Check(condition, fault, values));
    }
  }

  /** Adds an instruction that has no result. */
  public void add(Instruction instruction) {
    if (current != null && instruction instanceof Line line) {
      mark(current.instructions(), line);
    } else if (current != null) {
      current.instructions().add(instruction);
      size++;
    }
  }

  /** Adds a line unless the block is at it already, in place of one that no code has followed. */
  private static void mark(List<Instruction> instructions, Line line) {
    if (!instructions.isEmpty() && instructions.getLast() instanceof Line) {
      instructions.removeLast();
    }
    int last = instructions.size() - 1;
    while (last >= 0 && !(instructions.get(last) instanceof Line)) {
      last--;
    }
    if (last < 0 || !instructions.get(last).equals(line)) {
      instructions.add(line);
    }
  }

  /** Ends the block with a jump. */
  public void jump(BasicBlock target, List<Value> arguments) {
    if (!typesOf(arguments).equals(typesOf(target.parameters()))) {
      throw new IllegalStateException(arguments + " do not suit " + target.parameters());
    }
    end(new Exit.Jump(target, arguments));
  }

  /**
   * Goes on where {@code condition} holds, and returns the block for where it does not. Either way
   * may be known never to be taken, and then has no block.
   */
  public @Nullable BasicBlock branch(Value condition) {
    BasicBlock from = current;
    if (from == null || condition.equals(Constant.of(true))) {
      return null;
    }
    if (condition.equals(Constant.of(false))) {
      current = null;
      return from;
    }
    BasicBlock ifTrue = newBlock(List.of());
    BasicBlock ifFalse = newBlock(List.of());
    end(
        definition(condition) instanceof Compute not && not.operator() == Operator.NOT
            ? new Exit.Branch(not.operand(0), ifFalse, ifTrue)
            : new Exit.Branch(condition, ifTrue, ifFalse));
    current = ifTrue;
    return ifFalse;
  }

  /** Ends the block. */
  public void end(Exit exit) {
    if (current != null) {
      current.end(exit);
    }
    current = null;
  }

  /** Returns the type of each value. */
  public static List<Type> typesOf(List<? extends Value> values) {
    List<Type> types = new ArrayList<>();
    for (Value value : values) {
      types.add(value.type());
    }
    return types;
  }

  private List<Variable> newVariables(List<Type> types) {
    List<Variable> variables = new ArrayList<>();
    for (Type type : types) {
      variables.add(newVariable(type));
    }
    return List.copyOf(variables);
  }

  private Variable newVariable(Type type) {
    definitions.add(null);
    return new Variable(type, definitions.size() - 1);
  }
}
