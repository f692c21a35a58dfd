package dev.ferry.compiler.front;

import static java.util.Objects.requireNonNull;

import dev.ferry.Body1;
import dev.ferry.Body2;
import dev.ferry.Body3;
import dev.ferry.Combiner;
import dev.ferry.Term1;
import dev.ferry.Term2;
import dev.ferry.Term3;
import dev.ferry.compiler.front.Callee.Dispatch;
import dev.ferry.compiler.front.Operand.Choice;
import dev.ferry.compiler.front.Operand.Primitive;
import dev.ferry.compiler.front.Operand.Unset;
import dev.ferry.compiler.ir.Accesses;
import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.compiler.ir.Builder;
import dev.ferry.compiler.ir.Exit;
import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.ir.Input;
import dev.ferry.compiler.ir.LocalArray;
import dev.ferry.compiler.ir.Program;
import dev.ferry.compiler.ir.Type;
import dev.ferry.compiler.ir.Value;
import dev.ferry.compiler.pass.Passes;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Translates the lambdas of one call, or refuses them (LAMBDA-3). */
public final class FrontEnd {
  /**
   * What the lambdas became.
   *
   * @param name where the kernel starts, such as {@code Solver.java:12}
   * @param item takes an item's coordinates, and returns the numbers of its value if it has one
   * @param combiner takes the numbers of two values, and returns those of one
   * @param captured what the lambdas had captured, as {@link Captures#read} gives it
   */
  @SuppressWarnings("ArrayRecordComponent") // It is handed over once, and never compared.
  public record Result(
      String name,
      Function item,
      @Nullable Function combiner,
      @Nullable ValueShape shape,
      Captures captures,
      @Nullable Object[] captured) {}

  private static final List<Class<?>> BODIES = List.of(Body1.class, Body2.class, Body3.class);
  private static final List<Class<?>> TERMS = List.of(Term1.class, Term2.class, Term3.class);

  private final Translation translation = new Translation();
  private @Nullable ValueShape shape;

  private FrontEnd() {}

  /**
   * Translates a lambda that implements {@code face}, which is a body or a term, and its combiner.
   *
   * @throws IllegalArgumentException with the file and line, if they are outside the subset
   */
  public static Result translate(Class<?> face, Object lambda, @Nullable Object combiner) {
    try {
      return new FrontEnd().translateAll(face, lambda, combiner);
    } catch (Refusal refusal) {
      throw new IllegalArgumentException(refusal.getMessage());
    }
  }

  private Result translateAll(Class<?> face, Object lambda, @Nullable Object combiner) {
    Function item = item(face, lambda);
    Function combination = combiner == null ? null : combination(combiner, item);
    Captures captures = translation.captures().finish();
    checkLimits(combination == null ? List.of(item) : List.of(item, combination), captures);
    String name = Translation.label(translation.start());
    return new Result(name, item, combination, shape, captures, translation.captures().samples());
  }

  private Function item(Class<?> face, Object lambda) {
    boolean isTerm = TERMS.contains(face);
    int rank = (isTerm ? TERMS : BODIES).indexOf(face) + 1;
    MethodTypeDesc type =
        MethodTypeDesc.of(
            isTerm ? ConstantDescs.CD_Object : ConstantDescs.CD_void,
            Collections.nCopies(rank, ConstantDescs.CD_long));
    Builder code = new Builder("item", Collections.nCopies(rank, Type.LONG));
    translation.writeTo(
        code,
        () -> {
          List<Operand> arguments = new ArrayList<>();
          arguments.add(translation.captures().argument(0, lambda));
          for (Value coordinate : code.parameters()) {
            arguments.add(new Primitive(coordinate));
          }
          Callee callee = new Callee(Dispatch.VIRTUAL, face, isTerm ? "at" : "run", type);
          Operand result = new Calls(translation).call(callee, arguments);
          shape = isTerm ? shapeOf(result) : null;
          leave(result);
        });
    return Passes.optimize(code.finish(shape == null ? List.of() : shape.types()));
  }

  /** A term that never returns a value may as well return longs. */
  private ValueShape shapeOf(Operand result) {
    for (Operand each : result instanceof Choice it ? it.alternatives() : List.of(result)) {
      if (!(each instanceof Unset) && References.classOf(each) instanceof Class<?> type) {
        return ValueShape.of(type, translation);
      }
    }
    return ValueShape.of(Long.class, translation);
  }

  /** If the term never returns, nothing is joined, and the class of the values is not known. */
  private Function combination(Object combiner, Function term) {
    ValueShape values = requireNonNull(shape);
    List<Type> types = new ArrayList<>(values.types());
    types.addAll(values.types());
    Builder code = new Builder("combine", types);
    if (!term.mayReturn()) {
      code.end(new Exit.Return(code.parameters().subList(0, values.types().size())));
      return code.finish(values.types());
    }
    translation.writeTo(
        code,
        () -> {
          Iterator<Value> numbers = code.parameters().iterator();
          List<Operand> arguments =
              List.of(
                  translation.captures().argument(1, combiner),
                  values.operand(numbers),
                  values.operand(numbers));
          ClassDesc object = ConstantDescs.CD_Object;
          MethodTypeDesc type = MethodTypeDesc.of(object, object, object);
          Callee callee = new Callee(Dispatch.VIRTUAL, Combiner.class, "combine", type);
          leave(new Calls(translation).call(callee, arguments));
        });
    Function function = Passes.optimize(code.finish(values.types()));
    if (!Accesses.of(function).written().isEmpty()) {
      throw translation.refuse("write an array in its combiner", "Write it in the term");
    }
    return function;
  }

  private void leave(Operand result) {
    List<Value> numbers = shape == null ? List.of() : shape.numbersOf(result, translation);
    translation.code().end(new Exit.Return(numbers));
  }

  private void checkLimits(List<Function> entries, Captures captures) {
    Set<Function> functions = new LinkedHashSet<>();
    Set<ArraySlot> arrays = new HashSet<>();
    Set<Input> inputs = new HashSet<>();
    int size = 0;
    int localBytes = 0;
    for (Function entry : entries) {
      functions.addAll(entry.callees());
      arrays.addAll(Accesses.of(entry).all());
      inputs.addAll(entry.inputs());
      // A reduction has its combiner in two places.
      size += entry.size() * (entry == entries.getFirst() ? 1 : 2);
    }
    checkLimit(size, Program.MAX_FUNCTION_SIZE, "instructions");
    for (Function function : functions) {
      checkLimit(function.size(), Program.MAX_FUNCTION_SIZE, "instructions in one method");
      size += function.size();
    }
    functions.addAll(entries);
    for (Function function : functions) {
      for (LocalArray array : function.localArrays()) {
        localBytes += array.length() * array.type().byteSize();
      }
    }
    checkLimit(size, Program.MAX_SIZE, "instructions in all its methods");
    checkLimit(localBytes, Program.MAX_LOCAL_BYTES, "bytes of local arrays");
    checkLimit(arrays.size(), Program.MAX_ARRAYS, "device arrays");
    checkLimit(captures.countScalars(inputs), Program.MAX_SCALARS, "captured numbers");
  }

  private void checkLimit(int count, int limit, String what) {
    if (count > limit) {
      throw translation.refuse(
          "have %s %s, which is above the limit of %s".formatted(count, what, limit),
          "Split it into several kernels");
    }
  }
}
