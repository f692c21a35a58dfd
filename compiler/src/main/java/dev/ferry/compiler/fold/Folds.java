package dev.ferry.compiler.fold;

import com.google.common.math.LongMath;
import dev.ferry.compiler.fold.FoldInputs.Word;
import dev.ferry.compiler.ir.BasicBlock;
import dev.ferry.compiler.ir.Element;
import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.ir.Input;
import dev.ferry.compiler.ir.Program;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Plans the launches of the folds of one term and its combiner, and keeps their programs. */
public final class Folds {
  /** A reduction leaves its result in the first words of the workspace, so levels start later. */
  private static final int RESULT_CELLS = 1;

  /** Fewer plain terms than this take less time than the launch that would join their parts. */
  private static final long DRIVER_RUN = 4096;

  /** A subtree that stays in registers, and reads whole sectors of a GPU's memory. */
  private static final long GPU_RUN = 16;

  /** Rusticl on a CPU allows an item 65,535 rounds of all its loops together. */
  private static final long MAX_GPU_SUM_RUN = 4096;

  /**
   * The user's array of results, as the launches see it.
   *
   * @param stride the distance between its elements
   */
  public record Output(Element element, long stride) {}

  /** A row of cells, and how a launch splits it. */
  private record Level(long cells, long run, long itemsPerCell, long source, long target) {
    long runs() {
      return Math.ceilDiv(cells, run);
    }
  }

  private final String name;
  private final Function term;
  private final @Nullable Function combiner;
  private final FoldInputs inputs;
  private final boolean hasLoops;
  private final Map<String, Program> programs = new ConcurrentHashMap<>();

  /** Folds the values of {@code term}, which has all the checks that it needs. */
  public Folds(String name, Function term, @Nullable Function combiner, FoldInputs inputs) {
    this.name = name;
    this.term = term;
    this.combiner = combiner;
    this.inputs = inputs;
    hasLoops = hasLoops(term) || (combiner != null && hasLoops(combiner));
  }

  private static boolean hasLoops(Function function) {
    return function.blocks().stream().anyMatch(BasicBlock::isLoopHeader)
        || function.callees().stream().anyMatch(Folds::hasLoops);
  }

  /**
   * Returns the launches that leave a reduction in the first words of the workspace, and in {@code
   * output} if there is one. The user's extents are the first of {@code words}.
   */
  public Plan reduce(
      long[] words, Processor processor, long workspaceWords, @Nullable Output output) {
    Element element = output == null ? null : output.element();
    String to = output == null ? "" : " to output";
    List<Launch> launches = new ArrayList<>();
    Level level = firstLevel(words, processor, workspaceWords);
    Program program = program("reduce terms" + to, fold -> Reduction.ofTerms(fold, element));
    while (level.runs() > 1) {
      launches.add(launch(program, words, level, output));
      level = nextLevel(level, level.runs(), processor);
      program = program("reduce cells" + to, fold -> Reduction.ofCells(fold, element));
    }
    Level last = new Level(level.cells(), level.run(), level.itemsPerCell(), level.source(), 0);
    launches.add(launch(program, words, last, output));
    return new Plan(launches, level.target(), false);
  }

  /** Returns the launches that leave every prefix in {@code output}. */
  public Plan scan(long[] words, Processor processor, long workspaceWords, Output output) {
    List<Launch> launches = new ArrayList<>();
    Level level = firstLevel(words, processor, workspaceWords);
    do {
      Element element = launches.isEmpty() ? output.element() : null;
      String of = element == null ? " cells" : " terms";
      Program up = program("scan up" + of, fold -> Scan.up(fold, element));
      Program down = program("scan down" + of, fold -> Scan.down(fold, element));
      launches.addAll(
          launches.size() / 2,
          List.of(launch(up, words, level, output), launch(down, words, level, output)));
      level = nextLevel(level, level.cells() / level.run(), processor);
    } while (level.cells() > 1);
    return new Plan(launches, level.target(), false);
  }

  /** Returns the launch that adds every term to the first words of the workspace. */
  public Plan sum(long[] words, Processor processor) {
    long items = words[0] * words[1] * words[2];
    long run =
        switch (processor) {
          case JVM -> Math.max(items / 64, hasLoops ? 16 : 1024);
          case CPU_DRIVER -> Math.max(items / 512, hasLoops ? 16 : DRIVER_RUN);
          case GPU -> Math.clamp(items >> 16, 8, MAX_GPU_SUM_RUN);
        };
    boolean isGpu = processor == Processor.GPU;
    Program program =
        program(isGpu ? "sum on a GPU" : "sum", fold -> Summation.program(fold, processor));
    Level level = new Level(items, run, 1, 0, 0);
    int digits = Summation.wordsFor(term.results().getFirst());
    return new Plan(List.of(launch(program, words, level, null)), digits, true);
  }

  /** A term with loops may be dear, so even a few of them are split. */
  private Level firstLevel(long[] words, Processor processor, long workspaceWords) {
    long items = words[0] * words[1] * words[2];
    long wanted =
        switch (processor) {
          case JVM -> Math.max(items / 64, hasLoops ? 16 : 1024);
          case CPU_DRIVER -> Math.max(items / 512, hasLoops ? 16 : DRIVER_RUN);
          case GPU -> hasLoops ? 4 : GPU_RUN;
        };
    // The later levels together have no more cells than the second.
    long room = Math.max(1, (workspaceWords / numbers() - RESULT_CELLS) / 2);
    long run = LongMath.ceilingPowerOfTwo(Math.max(wanted, Math.ceilDiv(items, room)));
    return new Level(items, run, 1, 0, RESULT_CELLS * numbers());
  }

  private Level nextLevel(Level level, long cells, Processor processor) {
    long run = processor == Processor.GPU ? GPU_RUN : hasLoops ? 16 : 1024;
    long itemsPerCell = LongMath.saturatedMultiply(level.itemsPerCell(), level.run());
    return new Level(
        cells, run, itemsPerCell, level.target(), level.target() + level.runs() * numbers());
  }

  private long numbers() {
    return Math.max(1, term.results().size());
  }

  private Program program(String purpose, java.util.function.Function<FoldCode, Program> writer) {
    Program known = programs.get(purpose);
    return known != null
        ? known
        : programs.computeIfAbsent(
            purpose, _ -> writer.apply(new FoldCode(name, term, combiner, inputs)));
  }

  private Launch launch(Program program, long[] users, Level level, @Nullable Output output) {
    long[] words = Arrays.copyOf(users, inputs.wordCount());
    System.arraycopy(users, 0, words, inputs.extent(0).index(), Input.LAUNCH_WORDS);
    words[0] = level.runs();
    words[1] = 1;
    words[2] = 1;
    words[inputs.get(Word.CELLS).index()] = level.cells();
    words[inputs.get(Word.RUN).index()] = level.run();
    words[inputs.get(Word.ITEMS_PER_CELL).index()] = level.itemsPerCell();
    words[inputs.get(Word.SOURCE).index()] = level.source();
    words[inputs.get(Word.TARGET).index()] = level.target();
    if (output != null) {
      words[((Input) inputs.output(output.element()).stride(0)).index()] = output.stride();
    }
    long weight = Math.min(level.run(), level.cells()) * level.itemsPerCell();
    return new Launch(program, words, weight);
  }
}
