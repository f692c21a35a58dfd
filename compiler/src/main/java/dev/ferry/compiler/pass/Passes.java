package dev.ferry.compiler.pass;

import dev.ferry.compiler.ir.Builder;
import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.ir.Value;
import java.util.BitSet;
import java.util.List;

/** The order in which the passes run. */
public final class Passes {
  private Passes() {}

  /** Simplifies what the front end wrote. Its branches stay, for the proofs to learn from. */
  public static Function optimize(Function function) {
    Function inlined = new Inlining(function).rewrite();
    Function forwarded = new LocalForwarding(inlined).rewrite();
    return new DeadCode(new CommonValues(forwarded).rewrite()).rewrite();
  }

  /** Finishes a function without the checks at these places among its instructions. */
  public static Function withoutChecks(Function function, BitSet proven) {
    Function unchecked = new DeadCode(new CheckRemoval(function, proven).rewrite()).rewrite();
    return unchecked.blocks().size() == 1
        ? unchecked
        : new DeadCode(new Selection(unchecked).rewrite()).rewrite();
  }

  /** Simplifies and finishes a function that will have no proofs. */
  public static Function tidy(Function function) {
    return withoutChecks(optimize(function), new BitSet());
  }

  /** Writes a copy of {@code function} where {@code code} is, and returns its results. */
  public static List<Value> inline(Function function, List<Value> arguments, Builder code) {
    return new Rewriter(function, code).copy(arguments);
  }
}
