package dev.ferry;

import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Refuses, on every backend alike, the parameter names that some kernel compiler would. */
final class ParameterNames {
  /** 32 parameters of 16 bytes fit the 1 KiB of arguments that every OpenCL device takes. */
  private static final int MAX_PARAMETERS = 32;

  private static final Pattern IDENTIFIER = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");
  private static final Pattern RESERVED_FORMS =
      Pattern.compile(
          "(ferry_|__|_[A-Z]).*|u?int(8|16|32|64|ptr)_t|image[123]d\\w*_t"
              + "|(u?(char|short|int|long)|float|double|half)(1|2|3|4|8|16)?");
  private static final Set<String> RESERVED_WORDS =
      Set.of(
          """
          i alignas alignof and and_eq asm auto bitand bitor bool break case catch char16_t char32_t
          class compl const const_cast constexpr continue decltype default delete do dynamic_cast
          else enum explicit export extern false for friend goto if inline mutable namespace new
          noexcept not not_eq nullptr operator or or_eq private protected public register
          reinterpret_cast restrict return signed sizeof static static_assert static_cast struct
          switch template this thread_local throw true try typedef typeid typename typeof union
          unsigned using virtual void volatile wchar_t while xor xor_eq size_t ptrdiff_t NULL
          constant event_t generic global kernel local pipe read_only read_write sampler_t vec_step
          write_only blockDim blockIdx gridDim threadIdx warpSize
          """
              .split("\\s+"));

  private ParameterNames() {}

  static void check(String kernel, String name, List<Kernel.Parameter> earlier) {
    String problem;
    if (!IDENTIFIER.matcher(name).matches()) {
      problem = "is not an identifier: use letters, digits and '_', and no digit first";
    } else if (RESERVED_WORDS.contains(name) || RESERVED_FORMS.matcher(name).matches()) {
      problem = "is reserved in kernel source: choose another name";
    } else if (earlier.stream().anyMatch(parameter -> parameter.name().equals(name))) {
      problem = "is declared twice";
    } else if (earlier.size() == MAX_PARAMETERS) {
      problem = "is one too many: a kernel has at most " + MAX_PARAMETERS;
    } else {
      return;
    }
    throw new IllegalArgumentException(
        "Parameter '" + name + "' of kernel '" + kernel + "' " + problem);
  }
}
