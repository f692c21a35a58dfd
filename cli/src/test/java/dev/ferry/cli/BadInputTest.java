package dev.ferry.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BadInputTest {
  @TempDir Path scratch;

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          slftest                                   | Did you mean selftest?
          version                                   | no command 'version'. See 'ferry --help'
          help nothing                              | 'nothing'. See
          selftest my.dat                           | 'ferry selftest' does not take 'my.dat'
          selftest --elemnts 3                      | Did you mean --elements?
          selftest --backend opncl                  | Did you mean opencl?
          selftest --backend cuda cpu               | a list needs commas
          bandwidth --max-mib 16X                   | '16X' is not a size, such as 16, 16M
          bandwidth --max-mib 2G                    | not from 1 KiB to 1,024 MiB
          selftest --backend cpu:7                  | has no device 7
          selftest --file DIR/missing               | missing: no such file
          selftest --file DIR                       | is a folder
          selftest --file DIR/file --elements 1     | not both
          selftest --elements -5                    | is not a count from 0 up
          selftest --elements 9e18                  | at most 2,305,843,009,213,693,951
          selftest -Dferry.memoryLimit=lots         | which is not a size
          selftest -Dferry.memoryLimit=16           | 16
          demo --size 2 --out DIR                   | The size is 2
          demo --steps 3e9 --out DIR                | 3,000,000,000
          demo --out DIR/file                       | is in the way
          tck --rule COPY-99                        | There is no rule
          tck --seed x                              | is not a whole number
          tck --time-limit 0                        | is not a time above 0
          tck --thorough --reduced                  | not both
          tck --backend cpu:x                       | is malformed
          tck --report DIR/file/reports             | Cannot write a report
          tck --classpath DIR/missing.jar           | missing.jar: no such file
          tck --classpath DIR/file                  | neither a jar nor a folder
          certify                                   | --out
          certify --out=                            | the name is empty
          certify --out DIR/file                    | Cannot write a report
          certify --out DIR --backend cpuu          | Did you mean cpu?
          """)
  void getsOneLineAndNoOutput(String commandLine, String complaint) throws IOException {
    Files.writeString(scratch.resolve("file"), "text");
    Object[] words =
        Arrays.stream(commandLine.split(" "))
            .map(word -> word.replace("DIR", scratch.toString()))
            .toArray();
    assertEquals("", Run.of(words).exits(2).complains(complaint).out());
  }

  @Test
  void aFullHeapGetsOneLineToo() throws Exception {
    ProcessBuilder small =
        Run.fork(
            scratch, List.of("-Xmx32m"), "demo", "--backend=cpu", "--size=8192", "--out", scratch);
    Run.process(small).exits(2).complains("-Xmx");
  }
}
