package dev.ferry.system.lambda;

import static dev.ferry.tck.rig.Expectations.assertMentions;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;

import com.google.common.collect.Lists;
import com.google.common.io.Resources;
import dev.ferry.Device;
import dev.ferry.system.Run;
import dev.ferry.system.watch.Target;
import dev.ferry.tck.lambda.Operands;
import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeModel;
import java.lang.classfile.Instruction;
import java.lang.classfile.Opcode;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every bytecode instruction does in a kernel what it does on the JVM, or is refused. */
class InstructionsTest {
  private @TempDir Path folder;

  private static List<Method> methods(Class<?>... types) {
    return Stream.of(types)
        .flatMap(type -> Arrays.stream(type.getDeclaredMethods()))
        .filter(method -> Modifier.isPublic(method.getModifiers()))
        .sorted(Comparator.comparing(Method::toString))
        .toList();
  }

  @ParameterizedTest
  @EnumSource(names = {"CPU", "OPENCL", "CUDA"})
  void instructionsGiveTheResultsOfTheJvm(Target target) throws Exception {
    Devices.assumeTimeToCompile(target);
    Files.write(folder.resolve(Instructions.CLASS_NAME + ".class"), Instructions.classFile());
    try (URLClassLoader loader = Javac.loader(folder);
        Device device = Devices.open(target)) {
      List<Method> all = methods(loader.loadClass(Instructions.CLASS_NAME), Samples.class);
      MethodKernels kernels = new MethodKernels(folder, loader, Lists.partition(all, 48));
      kernels.assertResults(device, Operands.PAIRS + Run.times(500, 4_000, 4_000));
      if (target == Target.CPU) {
        assertEquals(5, kernels.assertExceptions(target), "Four divisions and a throw");
      }
    }
  }

  @Test
  void theRestAreRefusedWithTheirLine() throws Exception {
    List<Method> refused = methods(Samples.Refused.class);
    try (URLClassLoader loader = Javac.loader(folder);
        Device device = Devices.open(Target.CPU)) {
      MethodKernels kernels = new MethodKernels(folder, loader, Lists.partition(refused, 1));
      for (int k = 0; k < refused.size(); k++) {
        Throwable refusal = kernels.refusal(device, k);
        assertInstanceOf(IllegalArgumentException.class, refusal);
        assertMentions(refusal.getMessage(), "Samples.java:");
      }
    }
  }

  @Test
  void onlySubroutinesAreLeftOutAndNoClassWithLambdasMayHaveThem() throws IOException {
    Set<Opcode> missing = EnumSet.allOf(Opcode.class);
    strike(missing, Instructions.classFile());
    for (Class<?> type : List.of(Samples.class, Samples.Box.class, Samples.Refused.class)) {
      String name = type.getName().replace('.', '/') + ".class";
      strike(missing, Resources.toByteArray(Resources.getResource(name)));
    }
    assertEquals(EnumSet.of(Opcode.JSR, Opcode.RET, Opcode.JSR_W, Opcode.RET_W), missing);
  }

  private static void strike(Set<Opcode> missing, byte[] classFile) {
    ClassFile.of().parse(classFile).methods().stream()
        .flatMap(method -> method.code().stream())
        .flatMap(CodeModel::elementStream)
        .filter(Instruction.class::isInstance)
        .forEach(instruction -> missing.remove(((Instruction) instruction).opcode()));
  }
}
