package dev.ferry.tck.rules;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.collect.Lists;
import dev.ferry.tck.rig.Rig;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** One test: a method, with a constant for each enum parameter that follows its rig. */
public final class Check {
  private final Method method;
  private final Rule rule;
  private final List<Object> constants;

  private Check(Method method, Rule rule, List<Object> constants) {
    this.method = method;
    this.rule = rule;
    this.constants = constants;
  }

  /** Returns a test for each combination of the method's constants. */
  static List<Check> of(Method method) {
    Rule rule = method.getAnnotation(Rule.class);
    if (rule == null) {
      throw new IllegalStateException(method + " is a test that names no rule");
    }
    List<List<Object>> choices =
        Arrays.stream(method.getParameterTypes())
            .skip(1)
            .map(type -> List.<Object>of(requireNonNull(type.getEnumConstants())))
            .toList();
    return Lists.cartesianProduct(choices).stream()
        .map(constants -> new Check(method, rule, constants))
        .toList();
  }

  /** Returns the id of the rule. */
  public String rule() {
    return rule.value();
  }

  /** Returns the name without the constants. */
  public String methodName() {
    return method.getName();
  }

  /** Returns a name that no other test has. */
  public String name() {
    return methodName() + (constants.isEmpty() ? "" : constants);
  }

  /** Returns whether only a thorough run includes it. */
  public boolean isThorough() {
    return rule.thorough();
  }

  /** Runs the test, and returns the digest if this is the one test that makes it. */
  public Optional<String> run(Rig rig) throws Exception {
    Arrays.stream(rule.needs()).forEach(rig::require);
    Object suite = method.getDeclaringClass().getDeclaredConstructor().newInstance();
    try {
      return Optional.ofNullable(
          (String) method.invoke(suite, Lists.asList(rig, constants.toArray()).toArray()));
    } catch (InvocationTargetException e) {
      Throwable cause = requireNonNull(e.getCause());
      Throwables.throwIfUnchecked(cause);
      Throwables.throwIfInstanceOf(cause, Exception.class);
      throw e;
    }
  }

  @Override
  public String toString() {
    return rule() + " " + name();
  }
}
