package dev.ferry.compiler.fold;

import static dev.ferry.compiler.ir.Instruction.Shuffle.LANES;

import com.google.common.math.LongMath;
import dev.ferry.compiler.fold.FoldCode.Cells;
import dev.ferry.compiler.fold.FoldInputs.Word;
import dev.ferry.compiler.ir.Element;
import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.ir.Input;
import dev.ferry.compiler.ir.Program;
import dev.ferry.compiler.ir.SumWords;
import dev.ferry.compiler.ir.Type;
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

  /** Enough to keep memory busy. Each more has digits to publish. */
  private static final long GPU_SUM_THREADS = 1 << 17;

  /** Rusticl on a CPU allows an item 65,535 rounds of all its loops together. */
  private static final long MAX_GPU_SUM_RUN = 4096;

  /**
   * The user's array of results, as the launches see it.
   *
   * @param stride the distance between its elements
   */
  public record Output(Element element, long stride) {}

  /** A row of cells, and how a launch splits it into runs, each for so many lanes. */
  private record Level(
      long cells, long run, int lanes, long itemsPerCell, long source, long target) {
    long runs() {
      return Math.ceilDiv(cells, run);
    }

    boolean isFirst() {
      return itemsPerCell == 1;
    }
  }

  /** What tells the programs apart. */
  private record Purpose(String step, boolean ofTerms, @Nullable Element output, int lanes) {}

  private final String name;
  private final Function term;
  private final @Nullable Function combiner;
  private final FoldInputs inputs;
  private final boolean hasLoops;
  private final boolean termMayFail;
  private final boolean combinerMayFail;
  private final boolean termMayReturn;
  private final @Nullable WarpPlan warps;
  private final Map<Purpose, Program> programs = new ConcurrentHashMap<>();

  /** Folds the values of {@code term}, which has all the checks that it needs. */
  public Folds(String name, Function term, @Nullable Function combiner, FoldInputs inputs) {
    this.name = name;
    this.term = term;
    this.combiner = combiner;
    this.inputs = inputs;
    hasLoops = term.hasLoops() || (combiner != null && combiner.hasLoops());
    termMayFail = !term.faults().isEmpty();
    combinerMayFail = combiner != null && !combiner.faults().isEmpty();
    termMayReturn = term.mayReturn();
    warps = WarpPlan.tryOf(term, combiner);
  }

  /**
   * Returns the launches that leave a reduction in the first words of the workspace, and in {@code
   * output} if there is one. The user's extents are the first of {@code words}.
   */
  public Plan reduce(
      long[] words, Processor processor, long workspaceWords, @Nullable Output output) {
    // A term that never returns has no type, and nothing is written.
    Element element = output == null || !termMayReturn ? null : output.element();
    WarpPlan shared = processor == Processor.WARPS ? warps : null;
    List<Launch> launches = new ArrayList<>();
    Level level = firstLevel(words, processor, shared, workspaceWords);
    while (level.runs() > 1) {
      launches.add(launch(reduction(level, processor, shared, element), words, level, output));
      level = nextLevel(level, level.runs(), processor, shared);
    }
    Level last =
        new Level(
            level.cells(), level.run(), level.lanes(), level.itemsPerCell(), level.source(), 0);
    launches.add(launch(reduction(last, processor, shared, element), words, last, output));
    return new Plan(launches, level.target(), false);
  }

  private Program reduction(
      Level level, Processor processor, @Nullable WarpPlan shared, @Nullable Element output) {
    boolean ofTerms = level.isFirst();
    if (ofTerms && processor == Processor.JVM && !combinerMayFail) {
      return program(
          new Purpose("reduce in groups", true, output, 1),
          fold -> Reduction.ofTermsInGroups(fold, output));
    }
    return program(
        new Purpose("reduce", ofTerms, output, level.lanes()),
        fold ->
            shared != null
                ? WarpReduction.of(
                    fold, ofTerms ? shared.terms(fold) : shared.cells(fold), null, output)
                : ofTerms ? Reduction.ofTerms(fold, output) : Reduction.ofCells(fold, output));
  }

  /** Returns the launches that leave every prefix in {@code output}. */
  public Plan scan(long[] words, Processor processor, long workspaceWords, Output output) {
    if (!termMayReturn) {
      return reduce(words, processor, workspaceWords, output);
    } else if (processor == Processor.WARPS && warps != null) {
      return scanInWarps(words, warps, workspaceWords, output);
    }
    List<Launch> launches = new ArrayList<>();
    Level level = firstLevel(words, processor, null, workspaceWords);
    do {
      boolean ofTerms = level.isFirst();
      Element element = ofTerms ? output.element() : null;
      Program up = program(new Purpose("up", ofTerms, element, 1), fold -> Scan.up(fold, element));
      Program down =
          program(new Purpose("down", ofTerms, element, 1), fold -> Scan.down(fold, element));
      launches.addAll(
          launches.size() / 2,
          List.of(launch(up, words, level, output), launch(down, words, level, output)));
      level = nextLevel(level, level.cells() / level.run(), processor, null);
    } while (level.cells() > 1);
    return new Plan(launches, level.target(), false);
  }

  /** The way up is a reduction, which the top level does not need. */
  private Plan scanInWarps(long[] words, WarpPlan shared, long workspaceWords, Output output) {
    Element element = output.element();
    List<Launch> launches = new ArrayList<>();
    Level level = firstLevel(words, Processor.WARPS, shared, workspaceWords);
    for (; level.runs() > 1; level = nextLevel(level, level.runs(), Processor.WARPS, shared)) {
      boolean keepsTerms = level.isFirst() && !shared.mayRepeatTerms();
      Program up =
          keepsTerms
              ? program(
                  new Purpose("up", true, element, LANES),
                  fold -> WarpReduction.of(fold, shared.terms(fold), fold.output(element), null))
              : reduction(level, Processor.WARPS, shared, null);
      Program down = descent(level, shared, element, level.isFirst() && !keepsTerms);
      launches.addAll(
          launches.size() / 2,
          List.of(launch(up, words, level, output), launch(down, words, level, output)));
    }
    Program top = descent(level, shared, element, level.isFirst());
    launches.add(launches.size() / 2, launch(top, words, level, output));
    return new Plan(launches, level.target(), false);
  }

  private Program descent(Level level, WarpPlan shared, Element element, boolean ofTerms) {
    Element output = level.isFirst() ? element : null;
    return program(
        new Purpose("down", ofTerms, output, LANES),
        fold -> {
          Cells prefixes = output == null ? fold.workspace(Word.SOURCE) : fold.output(output);
          Tiles tiles = ofTerms ? shared.termsToScan(fold) : shared.cellsToScan(fold, prefixes);
          return WarpScan.down(fold, tiles, prefixes);
        });
  }

  /** Returns the launch that adds every term to the workspace, for {@link SumWords#read}. */
  public Plan sum(long[] words, Processor processor) {
    if (processor == Processor.JVM) {
      Program program =
          programs.computeIfAbsent(
              new Purpose("sum on the JVM", true, null, 1),
              _ -> JvmSummation.program(name, term, inputs));
      Launch launch = new Launch(program, Arrays.copyOf(words, inputs.wordCount()), 1);
      return new Plan(List.of(launch), SumWords.countFor(Type.DOUBLE), true);
    }
    long items = words[0] * words[1] * words[2];
    boolean isGpu = processor != Processor.CPU_DRIVER;
    long run =
        isGpu
            ? Math.clamp(items / GPU_SUM_THREADS, GPU_RUN, MAX_GPU_SUM_RUN)
            : Math.max(items / 512, hasLoops ? 16 : DRIVER_RUN);
    int lanes = processor == Processor.WARPS && !termMayFail ? LANES : 1;
    Program program =
        isGpu
            ? program(new Purpose("sum on a GPU", true, null, lanes), GpuSummation::program)
            : program(new Purpose("sum", true, null, lanes), CpuSummation::program);
    Level level = new Level(items, run * lanes, lanes, 1, 0, 0);
    int digits = SumWords.countFor(term.results().getFirst());
    return new Plan(List.of(launch(program, words, level, null)), digits, true);
  }

  /** A term with loops may be dear, so even a few of them are split. */
  private Level firstLevel(
      long[] words, Processor processor, @Nullable WarpPlan shared, long workspaceWords) {
    long items = words[0] * words[1] * words[2];
    long wanted =
        switch (processor) {
          case JVM -> Math.max(items / 64, hasLoops ? 16 : 1024);
          case CPU_DRIVER -> Math.max(items / 512, hasLoops ? 16 : DRIVER_RUN);
          case GPU, WARPS -> shared != null ? shared.runOfTerms(items) : hasLoops ? 4 : GPU_RUN;
        };
    // The later levels together have no more cells than the second.
    long room = Math.max(1, (workspaceWords / numbers() - RESULT_CELLS) / 2);
    long run = LongMath.ceilingPowerOfTwo(Math.max(wanted, Math.ceilDiv(items, room)));
    return new Level(items, run, shared == null ? 1 : LANES, 1, 0, RESULT_CELLS * numbers());
  }

  private Level nextLevel(Level level, long cells, Processor processor, @Nullable WarpPlan shared) {
    long run =
        switch (processor) {
          case JVM, CPU_DRIVER -> hasLoops ? 16 : 1024;
          case GPU, WARPS -> shared != null ? shared.runOfCells() : GPU_RUN;
        };
    long itemsPerCell = LongMath.saturatedMultiply(level.itemsPerCell(), level.run());
    return new Level(
        cells,
        run,
        level.lanes(),
        itemsPerCell,
        level.target(),
        level.target() + level.runs() * numbers());
  }

  private long numbers() {
    return Math.max(1, term.results().size());
  }

  private Program program(Purpose purpose, java.util.function.Function<FoldCode, Program> writer) {
    Program known = programs.get(purpose);
    return known != null
        ? known
        : programs.computeIfAbsent(
            purpose,
            _ -> writer.apply(new FoldCode(name, term, combiner, inputs, purpose.lanes())));
  }

  private Launch launch(Program program, long[] users, Level level, @Nullable Output output) {
    long[] words = Arrays.copyOf(users, inputs.wordCount());
    System.arraycopy(users, 0, words, inputs.extent(0).index(), Input.LAUNCH_WORDS);
    words[0] = level.runs() * level.lanes();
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
