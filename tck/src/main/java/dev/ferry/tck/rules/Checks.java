package dev.ferry.tck.rules;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** Every test of the kit. */
public final class Checks {
  /** In alphabetical order. */
  static final List<Class<?>> SUITES =
      List.of(
          AdoptionRules.class,
          ArrayRules.class,
          BareCopyRules.class,
          BareFailureRules.class,
          BareMarkerRules.class,
          BareMemoryRules.class,
          BareOrderRules.class,
          BareRegionRules.class,
          BareThreadRules.class,
          ClockRules.class,
          ConvertRules.class,
          CopyRules.class,
          CounterRules.class,
          DialectRules.class,
          ElementRules.class,
          ErrorRules.class,
          EventRules.class,
          EverydayRules.class,
          FillRules.class,
          GigabyteRules.class,
          KernelRules.class,
          LambdaArrayRules.class,
          LambdaFaultRules.class,
          LambdaMeaningRules.class,
          LambdaReductionRules.class,
          LambdaRefusalRules.class,
          LaunchRules.class,
          LifetimeRules.class,
          LoanRules.class,
          MappingRules.class,
          MemoryRules.class,
          NativeRules.class,
          NumpyRules.class,
          OrderRules.class,
          PinRules.class,
          ProgramRules.class,
          ReadRules.class,
          ReplayLambdaRules.class,
          ReplayRules.class,
          SelectionRules.class,
          ThreadRules.class,
          TypeRules.class,
          ViewRules.class);

  private Checks() {}

  /** Returns the tests, in an order that does not depend on the JVM. */
  public static List<Check> all() {
    return SUITES.stream().flatMap(suite -> of(suite).stream()).toList();
  }

  /** Every instance method of a suite is a test, so one that forgets its rule is noticed. */
  static List<Check> of(Class<?> suite) {
    return Arrays.stream(suite.getDeclaredMethods())
        .filter(method -> !method.isSynthetic())
        .filter(
            method ->
                method.isAnnotationPresent(Rule.class) || !Modifier.isStatic(method.getModifiers()))
        .sorted(Comparator.comparing(Method::getName))
        .flatMap(method -> Check.of(method).stream())
        .toList();
  }
}
