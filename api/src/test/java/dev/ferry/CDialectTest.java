package dev.ferry;

import static dev.ferry.spi.CDialect.CUDA_C;
import static dev.ferry.spi.CDialect.OPENCL_C;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.spi.CDialect;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the dialect does to a body's text. The kit tests what compilers then make of it. */
class CDialectTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          unsigned long long x   | unsigned long x       | unsigned long long x
          long unsigned long int | long unsigned int     | long unsigned long int
          long/**/long x         | long/**/ x            | long/**/long x
          long double x = 1.5L   | double x = 1.5        | double x = 1.5
          1e3l + .5L + 0x1p-2L   | 1e3 + .5 + 0x1p-2     | 1e3 + .5 + 0x1p-2
          1LL+2ull+3LLU+0xELL    | 1L+2ul+3LU+0xEL       | 1LL+2ull+3LLU+0xELL
          9223372036854775808    | 9223372036854775808U  | 9223372036854775808U
          9223372036854775808LL  | 9223372036854775808UL | 9223372036854775808ULL
          f(N, NULL, n##ULL)     | f(N, NULL, n##UL)     | f(N, NULL, n##ULL)
          """)
  void noTypeOrNumberIsLeftWiderThan64Bits(String body, String openCl, String cuda) {
    assertEquals(openCl, written(OPENCL_C, body).replaceAll(" +", " ").strip());
    assertEquals(cuda, written(CUDA_C, body).replaceAll(" +", " ").strip());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "long a, long b; x1LL + LL + 0xEL + 12L + 9223372036854775807",
        "// long long 1LL \u00A0",
        "// joined \\\nlong long",
        "/* long\n long \uFEFF */",
        "/* never closed, long long",
        "\"long long \\\" 1LL \u00A0 //\" '\"' '\\''",
        "#define WIDE long\nlong x;",
        "#if 0\nit's %s $1 \\d\n#endif",
        "vLL = CORNER(v); v##LL",
        "ends with \\"
      })
  void allElseIsLeftAsItIs(String body) {
    assertEquals(body, written(OPENCL_C, body));
    assertEquals(body, written(CUDA_C, body));
  }

  @Test
  void whatEditorsAndWebPagesAddIsTakenOutAndLinesAreKept() {
    assertEquals(
        "#define A \\\n 1\ny[i] = A; \n\n  ",
        written(
            CUDA_C, "\uFEFF#define A \\ \r\n\u30001\ry[i]\u00A0=\u202FA\u200B; \r\n\n\0\u001A"));
  }

  @Test
  void longCommentsAndStringsNeedNoStack() {
    String body = "/*%1$s*/ \"%1$s\" //%1$s".formatted("a\\b".repeat(50_000));
    assertEquals(body, written(OPENCL_C, body));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "y = sqrtf(2);",
        "return sqrtf(2);",
        "#define ROOT sqrtf(2)",
        "#ifdef A\n#endif\nsqrtf(2);"
      })
  void aFunctionIsDefinedForABodyThatCallsIt(String body) {
    assertTrue(source(OPENCL_C, body).contains("#define sqrtf"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "// sqrtf(M_PI)",
        "float sqrtf(float);",
        "const real M_PI = 3;",
        "#define OWN float sqrtf(float M_PI)"
      })
  void aNameThatIsUnusedOrTheBodysOwnIsLeftFree(String body) {
    String source = source(OPENCL_C, body);
    assertFalse(source.contains("#define sqrtf") || source.contains("#define M_PI"), source);
  }

  private static String source(CDialect dialect, String body) {
    return dialect.source(Kernel.builder("k").c(body).build(), "");
  }

  private static String written(CDialect dialect, String body) {
    String source = source(dialect, body);
    String start = "#line 1 \"body\"\n";
    return source.substring(source.indexOf(start) + start.length(), source.lastIndexOf("\n\n} }"));
  }
}
