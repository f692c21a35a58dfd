package dev.ferry;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Code to run once for each index {@code i}: see {@link Stream#launch}. It is immutable, works on
 * any device, and is compiled once for each. A device keeps what it compiled until it closes, so
 * pass values that change as scalars, not in the source. No method waits.
 *
 * {@snippet :
 * Kernel saxpy = Kernel.builder("saxpy")
 *     .scalar("a", FLOAT32).in("x", FLOAT32).inOut("y", FLOAT32)
 *     .c("y[i] += a * x[i];")
 *     .build();
 * }
 */
public final class Kernel {
  private final String name;
  private final List<Parameter> parameters;
  private final @Nullable String cBody;
  private final @Nullable JavaBody javaBody;

  private Kernel(Builder builder) {
    name = builder.name;
    parameters = List.copyOf(builder.parameters);
    cBody = builder.cBody;
    javaBody = builder.javaBody;
  }

  /** Starts a kernel. {@code name} is any text, and labels it in messages and profiles. */
  public static Builder builder(String name) {
    return new Builder(name);
  }

  /** Returns the label in messages and profiles. */
  public String name() {
    return name;
  }

  /** Returns the parameters, in the order that a launch gives their arguments. */
  public List<Parameter> parameters() {
    return parameters;
  }

  /** Returns the body for OpenCL and CUDA as it was given, if there is one. */
  public Optional<String> cBody() {
    return Optional.ofNullable(cBody);
  }

  /** Returns the body for cpu, if there is one. */
  public Optional<JavaBody> javaBody() {
    return Optional.ofNullable(javaBody);
  }

  @Override
  public String toString() {
    return name + parameters;
  }

  /** How a kernel uses a parameter. */
  public enum Role {
    /** One value. */
    SCALAR,
    /** An array that it only reads. */
    IN,
    /** An array that it only writes. */
    OUT,
    /** An array that it reads and writes. */
    IN_OUT
  }

  /** One parameter of a kernel. */
  public static final class Parameter {
    private final String name;
    private final DataType<?> type;
    private final Role role;

    private Parameter(String name, DataType<?> type, Role role) {
      this.name = name;
      this.type = requireNonNull(type, "type");
      this.role = role;
    }

    /** Returns the identifier that the bodies use. */
    public String name() {
      return name;
    }

    /** Returns the type of the scalar, or of the array's elements. */
    public DataType<?> type() {
      return type;
    }

    /** Returns how the kernel uses it. */
    public Role role() {
      return role;
    }

    @Override
    public String toString() {
      return role + " " + type + " " + name;
    }
  }

  /** A kernel's body in Java. Several threads run it at once, on separate items. */
  @FunctionalInterface
  public interface JavaBody {
    /**
     * Runs the items {@code [from, to)}. It may not queue, wait or close through Ferry, and an
     * exception from it fails the device ({@link dev.ferry.spec.Rules#ERROR_2 ERROR-2}).
     */
    void run(Arguments arguments, long from, long to);
  }

  /** The arguments of a launch, for one call of a {@link JavaBody} on one thread. */
  public interface Arguments {
    /**
     * Returns a scalar argument.
     *
     * @throws IllegalArgumentException if the kernel has no scalar of that name and type
     */
    <T> T scalar(String name, DataType<T> type);

    /**
     * Returns exactly an array argument's bytes, read-only for an {@code in} parameter.
     *
     * @throws IllegalArgumentException if the kernel has no array of that name
     */
    MemorySegment segment(String name);
  }

  /**
   * Collects parameters and bodies. A parameter's name must be a C identifier that is not yet taken
   * and that neither C, OpenCL, CUDA nor Ferry reserves, or {@link IllegalArgumentException} is
   * thrown.
   */
  public static final class Builder {
    private final String name;
    private final List<Parameter> parameters = new ArrayList<>();
    private @Nullable String cBody;
    private @Nullable JavaBody javaBody;

    private Builder(String name) {
      this.name = requireNonNull(name, "name");
    }

    /** Adds one value. */
    public Builder scalar(String name, DataType<?> type) {
      return add(name, type, Role.SCALAR);
    }

    /** Adds an array that the kernel only reads: a {@code const} pointer in C. */
    public Builder in(String name, DataType<?> type) {
      return add(name, type, Role.IN);
    }

    /** Adds an array that the kernel only writes. Elements left unwritten keep their values. */
    public Builder out(String name, DataType<?> type) {
      return add(name, type, Role.OUT);
    }

    /** Adds an array that the kernel reads and writes. */
    public Builder inOut(String name, DataType<?> type) {
      return add(name, type, Role.IN_OUT);
    }

    /**
     * Sets the statements for one item, in the C that OpenCL and CUDA share. They see the 64-bit
     * index {@code i}, each scalar, and each array as a pointer to its view's elements in storage
     * order. Complex elements have {@code .x} and {@code .y}; {@code int8_t} to {@code uint64_t}
     * are defined; {@code return} ends the item. {@code abs} keeps its argument's type, {@code min}
     * and {@code max} take mixed types, and {@code long long} has 64 bits. {@link
     * dev.ferry.spec.Rules#KERNEL_3 KERNEL-3} says what gives the same bits everywhere.
     */
    public Builder c(String body) {
      cBody = requireNonNull(body, "body");
      return this;
    }

    /** Sets the body for devices that run on the host, such as cpu's. */
    public Builder java(JavaBody body) {
      javaBody = requireNonNull(body, "body");
      return this;
    }

    /**
     * Returns the kernel.
     *
     * @throws IllegalArgumentException if it has neither body
     */
    public Kernel build() {
      if (cBody == null && javaBody == null) {
        throw new IllegalArgumentException(
            "Kernel '" + name + "' has no body. Give it c(...), java(...) or both.");
      }
      return new Kernel(this);
    }

    private Builder add(String parameter, DataType<?> type, Role role) {
      ParameterNames.check(name, requireNonNull(parameter, "name"), parameters);
      parameters.add(new Parameter(parameter, type, role));
      return this;
    }
  }
}
