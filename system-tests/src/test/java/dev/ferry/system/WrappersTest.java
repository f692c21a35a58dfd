package dev.ferry.system;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.tngtech.archunit.core.domain.JavaClass;
import dev.ferry.spi.Backend;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.CompiledKernel;
import dev.ferry.spi.Driver;
import dev.ferry.spi.Marker;
import dev.ferry.spi.Memory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A wrapper that leaves an SPI method to its default hides the real object's. */
class WrappersTest {
  private static final List<Class<?>> SPI =
      List.of(
          Backend.class,
          Driver.class,
          Memory.class,
          CommandQueue.class,
          Marker.class,
          CompiledKernel.class);

  @Test
  void everyWrapperOverridesEveryMethod() {
    List<String> missing = new ArrayList<>();
    int wrappers = 0;
    for (JavaClass candidate : Classes.PRODUCT) {
      for (Class<?> type : SPI) {
        if (candidate.isAssignableTo(type)
            && candidate.getFields().stream()
                .anyMatch(field -> field.getRawType().isEquivalentTo(type))) {
          wrappers++;
          Arrays.stream(candidate.reflect().getMethods())
              .filter(method -> method.isDefault() && method.getDeclaringClass() == type)
              .forEach(method -> missing.add(candidate.getSimpleName() + "." + method.getName()));
        }
      }
    }
    assertTrue(wrappers >= SPI.size(), "The kit's probe alone has one for each type");
    assertEquals(List.of(), missing);
  }
}
