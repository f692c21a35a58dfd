package dev.ferry.tck.rig;

import com.google.common.primitives.Longs;
import dev.ferry.ComplexDouble;
import dev.ferry.ComplexFloat;

/** Values as Java source, with their exact bits. */
final class Literal {
  private Literal() {}

  static String of(Object value) {
    return switch (value) {
      case Byte b -> "(byte) " + b;
      case Short s -> "(short) " + s;
      case Long l -> l + "L";
      case Float f when Float.isFinite(f) -> f + "f";
      case Float f -> "Float.intBitsToFloat(0x%08x)".formatted(Float.floatToRawIntBits(f));
      case Double d when !Double.isFinite(d) ->
          "Double.longBitsToDouble(0x%016xL)".formatted(Double.doubleToRawLongBits(d));
      case ComplexFloat c -> "new ComplexFloat(%s, %s)".formatted(of(c.re()), of(c.im()));
      case ComplexDouble c -> "new ComplexDouble(%s, %s)".formatted(of(c.re()), of(c.im()));
      default -> value.toString();
    };
  }

  static String list(long... numbers) {
    return Longs.join(", ", numbers);
  }
}
