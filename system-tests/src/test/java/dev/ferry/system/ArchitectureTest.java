package dev.ferry.system;

import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.core.domain.properties.CanBeAnnotated.Predicates.annotatedWith;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noMethods;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaModifier;
import dev.ferry.Device;
import dev.ferry.Stream;
import java.lang.reflect.Method;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The arrows between modules, and between the runtime's packages. */
class ArchitectureTest {
  private static final String API = "dev.ferry";
  private static final String SPI = "dev.ferry.spi";
  private static final String INTERNAL = "dev.ferry.internal";
  private static final String RUNTIME = "dev.ferry.runtime";
  private static final String COMPILER = "dev.ferry.compiler";

  @ParameterizedTest(name = "{0} uses at most: {1}")
  @CsvSource({
    "replay,   device profile memory order",
    "copy,     device transfer profile memory order host plan",
    "kernel,   device memory order host",
    "lambda,   device transfer memory order host plan",
    "convert,  device memory order plan",
    "interop,  device memory order",
    "device,   transfer profile memory order",
    "transfer, memory order host plan",
    "profile,  order",
    "memory,   order",
    "order,    order",
    "host,     plan",
    "plan,     plan"
  })
  void theRuntimesPackagesPointOneWay(String name, String below) {
    checkArrows(RUNTIME, name, below);
  }

  private static void checkArrows(String module, String name, String below) {
    String own = module + "." + name;
    String[] allowed =
        Arrays.stream((name + " " + below).split(" "))
            .map(other -> module + "." + other)
            .toArray(String[]::new);
    noClasses()
        .that()
        .resideInAPackage(own)
        .should()
        .dependOnClassesThat(resideInAPackage(module + "..").and(resideOutsideOfPackages(allowed)))
        .check(Classes.PRODUCT);
  }

  @ParameterizedTest(name = "{0} uses at most: {1}")
  @CsvSource({"front, pass ir", "fold, pass ir", "pass, ir", "c, ir", "jvm, ir", "ir, ir"})
  void theCompilersPackagesPointOneWay(String name, String below) {
    checkArrows(COMPILER, name, below);
  }

  @Test
  void theCompilerKnowsNothingOfDevicesOrStreams() {
    noClasses()
        .that()
        .resideInAPackage(COMPILER + "..")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(Device.class, Stream.class)
        .check(Classes.PRODUCT);
  }

  @ParameterizedTest(name = "{0} uses at most: {1}")
  @CsvSource({
    "compiler,       dev.ferry",
    "runtime,        dev.ferry dev.ferry.spi dev.ferry.internal dev.ferry.compiler..",
    "backend.cpu,    dev.ferry dev.ferry.spi",
    "backend.opencl, dev.ferry dev.ferry.spi",
    "backend.cuda,   dev.ferry dev.ferry.spi",
    "tck,            dev.ferry dev.ferry.spi",
    "interchange,    dev.ferry",
    "blas,           dev.ferry",
    "mpi,            dev.ferry",
    "spark,          dev.ferry",
    "examples,       dev.ferry dev.ferry.blas dev.ferry.interchange dev.ferry.mpi",
    "benchmarks,     dev.ferry dev.ferry.spi dev.ferry.blas dev.ferry.interchange",
    "cli,            dev.ferry dev.ferry.blas dev.ferry.mpi dev.ferry.tck.. dev.ferry.examples.."
        + " dev.ferry.benchmarks.."
  })
  void theModulesPointOneWay(String module, String below) {
    String own = API + "." + module + "..";
    noClasses()
        .that()
        .resideInAPackage(own)
        .should()
        .dependOnClassesThat(
            resideInAPackage(API + "..")
                .and(resideOutsideOfPackages((own + " " + below).split(" "))))
        .check(Classes.PRODUCT);
  }

  /** The API, the SPI and the view arithmetic are one module, whose types name each other. */
  @Test
  void noPackagesFormACycle() {
    slices()
        .matching("(**)")
        .should()
        .beFreeOfCycles()
        .check(Classes.PRODUCT.that(resideOutsideOfPackages(API, SPI, INTERNAL)));
  }

  @Test
  void theApiNeedsOnlyTheJdk() {
    classes()
        .that()
        .resideInAnyPackage(API, SPI, INTERNAL)
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(API, SPI, INTERNAL, "java..", "org.jspecify.annotations")
        .check(Classes.PRODUCT);
  }

  @Test
  void theApiMakesNoNativeCall() {
    noMethods()
        .that()
        .areDeclaredInClassesThat()
        .resideInAnyPackage(API, SPI, INTERNAL)
        .should()
        .haveModifier(JavaModifier.NATIVE)
        .check(Classes.PRODUCT);
    noClasses()
        .that()
        .resideInAnyPackage(API, SPI, INTERNAL)
        .should()
        .callMethodWhere(target(annotatedWith("jdk.internal.javac.Restricted")))
        .check(Classes.PRODUCT);
  }

  @Test
  void theCheckForNativeCallsSeesABackendsCalls() {
    assertTrue(
        noClasses()
            .should()
            .callMethodWhere(target(annotatedWith("jdk.internal.javac.Restricted")))
            .evaluate(Classes.PRODUCT)
            .hasViolation());
  }

  @Test
  void noPublicSignatureShowsAnInternalType() {
    for (JavaClass type : Classes.PRODUCT.that(resideInAnyPackage(API, SPI))) {
      for (Method method : type.reflect().getMethods()) {
        if (type.getModifiers().contains(JavaModifier.PUBLIC)) {
          assertFalse(method.toGenericString().contains(INTERNAL), method::toGenericString);
        }
      }
    }
  }
}
