package dev.ferry.compiler.jvm;

import static dev.ferry.compiler.ir.Operator.ADD;
import static dev.ferry.compiler.ir.Operator.AND;
import static dev.ferry.compiler.ir.Operator.EQUAL;
import static dev.ferry.compiler.ir.Operator.LESS;
import static dev.ferry.compiler.ir.Operator.MULTIPLY;
import static dev.ferry.compiler.ir.Operator.XOR;
import static java.util.Collections.nCopies;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.compiler.ir.BasicBlock;
import dev.ferry.compiler.ir.Builder;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Element;
import dev.ferry.compiler.ir.Exit;
import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.ir.Instruction;
import dev.ferry.compiler.ir.LocalArray;
import dev.ferry.compiler.ir.Program;
import dev.ferry.compiler.ir.Table;
import dev.ferry.compiler.ir.Type;
import dev.ferry.compiler.ir.Value;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.MethodModel;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Control flow, calls and local arrays, in one method and at sizes that need many. */
class LongProgramsTest {
  private static final long FACTOR = 0x9e3779b97f4a7c15L;
  private static final Table TABLE =
      new Table(Type.DOUBLE, List.of(Constant.of(3.5), Constant.of(-9.0)));

  /** Writes what {@link #mix(long, int)} does. */
  private static Value mix(Builder code, Value seed, int steps) {
    LocalArray memory = code.newLocalArray(Type.LONG, 2);
    code.add(new Instruction.Clear(memory));
    BasicBlock loop = code.newBlock(List.of(Type.INT, Type.LONG, Type.LONG));
    code.jump(loop, List.of(Constant.of(0), seed, Constant.of(5L)));
    code.moveTo(loop);
    Value round = loop.parameters().get(0);
    Value x = loop.parameters().get(1);
    BasicBlock done = code.branch(code.compute(LESS, round, Constant.of(3)));
    for (int step = 0; step < steps; step++) {
      Value bit = code.compute(AND, code.cast(x, Type.INT), Constant.of(1));
      BasicBlock join = code.newBlock(List.of(Type.LONG));
      BasicBlock odd = code.branch(code.compute(EQUAL, bit, Constant.of(0)));
      code.add(new Instruction.StoreLocal(memory, bit, x));
      code.jump(join, List.of(code.compute(ADD, x, code.cast(code.load(TABLE, bit), Type.LONG))));
      code.moveTo(odd);
      Value product = code.compute(MULTIPLY, x, Constant.of(FACTOR + step));
      code.jump(join, List.of(code.compute(XOR, product, code.load(memory, Constant.of(0)))));
      code.moveTo(join);
      x = join.parameters().getFirst();
    }
    code.jump(loop, List.of(code.compute(ADD, round, Constant.of(1)), loop.parameters().get(2), x));
    code.moveTo(done);
    return code.compute(ADD, loop.parameters().get(1), loop.parameters().get(2));
  }

  private static long mix(long seed, int steps) {
    long memory = 0;
    long x = seed;
    long y = 5;
    for (int round = 0; round < 3; round++) {
      for (int step = 0; step < steps; step++) {
        memory = (x & 1) == 0 ? x : memory;
        x = (x & 1) == 0 ? x + 3 : x * (FACTOR + step) ^ memory;
      }
      long swapped = x;
      x = y;
      y = swapped;
    }
    return x + y;
  }

  private static Function finish(Builder code, Value result) {
    code.end(new Exit.Return(List.of(result)));
    return code.finish(List.of(result.type()));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 30, 90, 370})
  void everyMethodIsShortEnoughToBeCompiled(int steps) {
    Builder callee = new Builder("mix", List.of(Type.LONG));
    Value seed = callee.parameters().getFirst();
    Value isBad = callee.compute(LESS, seed, Constant.of(9L));
    Value mixed = mix(callee, seed, steps);
    callee.check(isBad, new Launch.Named("late"), List.of(callee.cast(seed, Type.FLOAT), mixed));
    Launch launch = new Launch(12);
    Value i = launch.item.getFirst();
    ArraySlot target = launch.array(Element.LONG, 12);
    Value called = launch.code.call(finish(callee, mixed), List.of(i)).getFirst();
    launch.store(target, mix(launch.code, called, steps), i);
    Program program = launch.finish();

    Sweep.Failure failure = launch.run(program);

    for (int k = 0; k < 9; k++) {
      assertEquals(mix(mix(k, steps), steps), launch.get(target, k));
    }
    assertEquals(9, failure.item());
    assertEquals(Constant.of(9f).word(), failure.values()[0]);
    assertEquals(mix(9, steps), failure.values()[1]);
    for (MethodModel method : ClassFile.of().parse(HostProgram.classFile(program)).methods()) {
      int bytes = method.findAttribute(Attributes.code()).orElseThrow().codeLength();
      assertTrue(bytes <= PrintedClass.MAX_METHOD_BYTES, method + " has " + bytes);
    }
  }

  @Test
  void moreConstantsThanAPoolHoldsAndMoreArgumentsThanAMethodTakes() {
    Random random = new Random(1);
    int count = 300;
    Builder callee = new Builder("fold", nCopies(count, Type.LONG));
    Value fold = Constant.of(0L);
    for (Value parameter : callee.parameters()) {
      fold = callee.compute(ADD, callee.compute(MULTIPLY, fold, Constant.of(31L)), parameter);
    }
    Function function = finish(callee, fold);
    Launch launch = new Launch(1);
    Value result = launch.item.getFirst();
    long expected = 0;
    for (int call = 0; call < 120; call++) {
      List<Value> arguments = new ArrayList<>(List.of(result));
      while (arguments.size() < count) {
        long word = random.nextLong();
        arguments.add(Constant.of(word));
        expected = expected * 31 + word;
      }
      result = launch.code.call(function, arguments).getFirst();
    }
    ArraySlot target = launch.array(Element.LONG, 1);
    launch.store(target, result, Constant.of(0L));

    assertNull(launch.run(launch.finish()));

    assertEquals(expected, launch.get(target, 0));
  }
}
