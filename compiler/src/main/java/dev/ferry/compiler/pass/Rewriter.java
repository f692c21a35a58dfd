package dev.ferry.compiler.pass;

import static java.util.Objects.requireNonNull;

import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.compiler.ir.BasicBlock;
import dev.ferry.compiler.ir.Builder;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Exit;
import dev.ferry.compiler.ir.Exit.Branch;
import dev.ferry.compiler.ir.Exit.Fail;
import dev.ferry.compiler.ir.Exit.Jump;
import dev.ferry.compiler.ir.Exit.Return;
import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.ir.Instruction;
import dev.ferry.compiler.ir.Instruction.AtomicAdd;
import dev.ferry.compiler.ir.Instruction.Call;
import dev.ferry.compiler.ir.Instruction.Check;
import dev.ferry.compiler.ir.Instruction.Clear;
import dev.ferry.compiler.ir.Instruction.Compute;
import dev.ferry.compiler.ir.Instruction.Line;
import dev.ferry.compiler.ir.Instruction.Load;
import dev.ferry.compiler.ir.Instruction.LoadLocal;
import dev.ferry.compiler.ir.Instruction.Lookup;
import dev.ferry.compiler.ir.Instruction.Shuffle;
import dev.ferry.compiler.ir.Instruction.StartItem;
import dev.ferry.compiler.ir.Instruction.Store;
import dev.ferry.compiler.ir.Instruction.StoreLocal;
import dev.ferry.compiler.ir.LocalArray;
import dev.ferry.compiler.ir.Value;
import dev.ferry.compiler.ir.Variable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Copies a function; a pass overrides the steps that it changes. The copy has its constants folded,
 * blocks that have one way in joined to it, and no parameter that always gets the same value.
 */
class Rewriter {
  /** One way into a block: the open end of a new block, and the values for the old parameters. */
  private record Arrival(BasicBlock from, List<Value> arguments) {}

  /** The copy of a loop's first block, and which of the old parameters it has. */
  private record Header(BasicBlock block, BitSet kept) {}

  final Function source;
  final Builder code;

  private final @Nullable Value[] copies;
  private final Map<LocalArray, LocalArray> localArrays = new HashMap<>();
  private final Map<BasicBlock, List<Arrival>> arrivals = new HashMap<>();
  private final Map<BasicBlock, Header> headers = new HashMap<>();
  private final List<Arrival> returns = new ArrayList<>();

  /** Copies into a new function. */
  Rewriter(Function source) {
    this(source, new Builder(source.name(), Builder.typesOf(source.parameters())));
  }

  Rewriter(Function source, Builder code) {
    this.source = source;
    this.code = code;
    copies = new Value[source.variableCount()];
  }

  /** Returns the new function. */
  final Function rewrite() {
    code.end(new Return(copy(code.parameters())));
    return code.finish(source.results());
  }

  /** Writes the copy, goes on after it, and returns its results. */
  final List<Value> copy(List<Value> arguments) {
    arrive(source.blocks().getFirst(), arguments);
    for (BasicBlock block : source.blocks()) {
      if (arrivals.remove(block) instanceof List<Arrival> ways) {
        enter(block, ways);
        copyInstructions(block);
        copyExit(block);
      }
    }
    if (returns.isEmpty()) {
      return source.results().stream().<Value>map(Constant::zero).toList();
    }
    return join(returns, new BitSet());
  }

  private void enter(BasicBlock block, List<Arrival> ways) {
    BitSet kept = new BitSet();
    for (BasicBlock before : block.predecessors()) {
      for (int i = 0; before.index() >= block.index() && i < block.parameters().size(); i++) {
        Variable parameter = block.parameters().get(i);
        if (isNeeded(parameter) && !before.exit().operands().get(i).equals(parameter)) {
          kept.set(i);
        }
      }
    }
    define(
        block.parameters(), block.isLoopHeader() ? joinInNewBlock(ways, kept) : join(ways, kept));
    if (block.isLoopHeader()) {
      headers.put(block, new Header(requireNonNull(code.current()), kept));
    }
  }

  private List<Value> join(List<Arrival> ways, BitSet kept) {
    code.moveTo(ways.getFirst().from());
    return ways.size() == 1 ? ways.getFirst().arguments() : joinInNewBlock(ways, kept);
  }

  /** Goes on in a block with the parameters in {@code kept}, to which it adds those that differ. */
  private List<Value> joinInNewBlock(List<Arrival> ways, BitSet kept) {
    List<Value> values = new ArrayList<>(ways.getFirst().arguments());
    for (Arrival way : ways) {
      for (int i = 0; i < values.size(); i++) {
        if (!values.get(i).equals(way.arguments().get(i))) {
          kept.set(i);
        }
      }
    }
    BasicBlock block = code.newBlock(Builder.typesOf(pick(values, kept)));
    for (Arrival way : ways) {
      code.moveTo(way.from());
      code.jump(block, pick(way.arguments(), kept));
    }
    int place = -1;
    for (Variable parameter : block.parameters()) {
      place = kept.nextSetBit(place + 1);
      values.set(place, parameter);
    }
    code.moveTo(block);
    return values;
  }

  private static List<Value> pick(List<Value> values, BitSet places) {
    List<Value> picked = new ArrayList<>();
    for (int i = places.nextSetBit(0); i >= 0; i = places.nextSetBit(i + 1)) {
      picked.add(values.get(i));
    }
    return picked;
  }

  /** Returns whether anything reads a block's parameter. */
  boolean isNeeded(Variable parameter) {
    return true;
  }

  void copyInstructions(BasicBlock block) {
    for (Instruction instruction : block.instructions()) {
      define(instruction.results(), copyInstruction(instruction));
    }
  }

  /** Writes an instruction's copy, and returns what stands for its results. */
  @SuppressWarnings("IfChainToSwitch") // Linking a type switch would slow the first kernel.
  List<Value> copyInstruction(Instruction instruction) {
    if (instruction instanceof Compute it) {
      return List.of(code.compute(it.operator(), it.result().type(), map(it.operands())));
    } else if (instruction instanceof Load it) {
      return List.of(code.load(map(it.array()), map(it.indices()), it.part()));
    } else if (instruction instanceof LoadLocal it) {
      return List.of(code.load(map(it.array()), map(it.index())));
    } else if (instruction instanceof Lookup it) {
      return List.of(code.load(it.table(), map(it.index())));
    } else if (instruction instanceof Call it) {
      return code.call(it.callee(), map(it.operands()));
    } else if (instruction instanceof Check it) {
      code.check(map(it.condition()), it.fault(), map(it.values()));
    } else if (instruction instanceof Store it) {
      code.add(new Store(map(it.array()), map(it.indices()), it.part(), map(it.value())));
    } else if (instruction instanceof AtomicAdd it) {
      code.add(new AtomicAdd(map(it.array()), map(it.index()), map(it.value())));
    } else if (instruction instanceof StoreLocal it) {
      code.add(new StoreLocal(map(it.array()), map(it.index()), map(it.value())));
    } else if (instruction instanceof Clear it) {
      code.add(new Clear(map(it.array())));
    } else if (instruction instanceof Shuffle it) {
      return List.of(code.shuffle(map(it.value()), map(it.lane())));
    } else if (instruction instanceof StartItem it) {
      code.add(new StartItem(map(it.item())));
    } else {
      code.add((Line) instruction);
    }
    return List.of();
  }

  void copyExit(BasicBlock block) {
    Exit exit = block.exit();
    if (exit instanceof Jump jump) {
      List<Value> arguments = new ArrayList<>();
      for (Variable parameter : jump.target().parameters()) {
        Value given = jump.operands().get(arguments.size());
        arguments.add(isNeeded(parameter) ? map(given) : Constant.zero(given.type()));
      }
      arrive(jump.target(), arguments);
    } else if (exit instanceof Branch branch) {
      BasicBlock otherwise = code.branch(map(branch.condition()));
      arrive(branch.ifTrue(), List.of());
      code.moveTo(otherwise);
      arrive(branch.ifFalse(), List.of());
    } else if (exit instanceof Fail fail) {
      code.end(new Fail(fail.fault(), map(fail.operands())));
    } else if (code.current() instanceof BasicBlock from) {
      // After an inlined helper that never ends, there is no block to return from.
      returns.add(new Arrival(from, map(exit.operands())));
      code.moveTo(null);
    }
  }

  /** Goes on, with these new values, at the copy of an old block. */
  final void arrive(BasicBlock target, List<Value> arguments) {
    if (headers.get(target) instanceof Header header) {
      code.jump(header.block(), pick(arguments, header.kept()));
    } else if (code.current() instanceof BasicBlock from) {
      arrivals.putIfAbsent(target, new ArrayList<>());
      requireNonNull(arrivals.get(target)).add(new Arrival(from, arguments));
      code.moveTo(null);
    }
  }

  final void define(List<Variable> variables, List<Value> values) {
    for (int i = 0; i < values.size(); i++) {
      copies[variables.get(i).id()] = values.get(i);
    }
  }

  Value map(Value value) {
    return value instanceof Variable variable ? requireNonNull(copies[variable.id()]) : value;
  }

  final List<Value> map(List<Value> values) {
    List<Value> mapped = new ArrayList<>(values.size());
    for (Value value : values) {
      mapped.add(map(value));
    }
    return mapped;
  }

  ArraySlot map(ArraySlot array) {
    return array;
  }

  private LocalArray map(LocalArray array) {
    if (!localArrays.containsKey(array)) {
      localArrays.put(array, code.newLocalArray(array.type(), array.length()));
    }
    return requireNonNull(localArrays.get(array));
  }
}
