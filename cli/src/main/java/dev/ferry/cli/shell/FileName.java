package dev.ferry.cli.shell;

import java.nio.file.Path;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a path, with the {@code ~} that a shell leaves alone in {@code --out=~/reports}. */
public final class FileName implements ITypeConverter<Path> {
  @Override
  public Path convert(String text) {
    if (text.isBlank()) {
      // Most likely an unset variable, which Java would take for the working folder.
      throw new TypeConversionException("the name is empty");
    }
    return text.equals("~") || text.startsWith("~/")
        ? Path.of(
            System.getenv().getOrDefault("HOME", System.getProperty("user.home")),
            text.substring(1))
        : Path.of(text);
  }
}
