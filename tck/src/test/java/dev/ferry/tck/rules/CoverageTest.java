package dev.ferry.tck.rules;

import static dev.ferry.tck.rig.Expectations.refuses;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.google.common.reflect.ClassPath;
import dev.ferry.tck.rig.Rig;
import dev.ferry.tck.runner.Kit;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** The build fails on a rule with no test, or a test with no rule. */
class CoverageTest {
  private static List<String> specified() {
    return Kit.rules().stream().map(rule -> rule.id()).sorted().toList();
  }

  @Test
  void testsNameExactlyTheRulesOfTheSpecification() {
    assertEquals(specified(), Checks.all().stream().map(Check::rule).distinct().sorted().toList());
  }

  @Test
  void everyRuleIsTestedInADefaultRun() {
    assertEquals(
        specified(),
        Checks.all().stream()
            .filter(check -> !check.isThorough())
            .map(Check::rule)
            .distinct()
            .sorted()
            .toList());
  }

  @Test
  void everyClassWithATestIsListed() throws IOException {
    Set<Class<?>> suites =
        ClassPath.from(getClass().getClassLoader())
            .getTopLevelClasses(getClass().getPackageName())
            .stream()
            .<Class<?>>map(ClassPath.ClassInfo::load)
            .filter(
                type ->
                    Arrays.stream(type.getDeclaredMethods())
                        .anyMatch(method -> method.isAnnotationPresent(Rule.class)))
            .collect(Collectors.toSet());

    assertEquals(suites, Set.copyOf(Checks.SUITES));
  }

  @Test
  void testWithNoRuleIsRefused() {
    class Forgetful {
      void forgetsItsRule(Rig rig) {
        Steps.assertWorks(rig);
      }
    }

    refuses(IllegalStateException.class, () -> Checks.of(Forgetful.class), "forgetsItsRule");
  }

  @Test
  void namesAreUnique() {
    assertEquals(Checks.all().size(), Checks.all().stream().map(Check::name).distinct().count());
  }
}
