package dev.ferry.compiler.jvm;

import dev.ferry.compiler.ir.BasicBlock;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Instruction;
import dev.ferry.compiler.ir.Instruction.AtomicAdd;
import dev.ferry.compiler.ir.Instruction.Line;
import dev.ferry.compiler.ir.Instruction.Load;
import dev.ferry.compiler.ir.Instruction.Store;
import dev.ferry.compiler.ir.Program;
import dev.ferry.compiler.ir.Table;
import dev.ferry.compiler.jvm.Tracer.Kind;
import dev.ferry.compiler.jvm.Tracer.Site;
import java.lang.classfile.CodeBuilder;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/** What the methods that are printed for one program share. */
final class Unit {
  final Program program;
  final Symbols symbols;
  final PrintedClass printed;

  private final Map<Table, Object> tables = new HashMap<>();
  private final IdentityHashMap<Instruction, Integer> siteIndices = new IdentityHashMap<>();
  private Site[] sites = {};
  private boolean isTraced;

  Unit(Program program, Symbols symbols, MemorySegment memory) {
    this.program = program;
    this.symbols = symbols;
    printed = new PrintedClass(memory);
  }

  /** Makes the printed code report to its frame's {@link Tracer}. */
  void trace() {
    List<Site> found = new ArrayList<>();
    List<Line> lastLines = new ArrayList<>();
    for (BasicBlock block : program.entry().blocks()) {
      Line line =
          block.index() == 0 ? null : lastLines.get(block.predecessors().getFirst().index());
      for (Instruction instruction : block.instructions()) {
        Site site = null;
        if (instruction instanceof Line next) {
          line = next;
        } else if (instruction instanceof Load load) {
          site = new Site(load.array(), Kind.READ, line);
        } else if (instruction instanceof Store store) {
          site = new Site(store.array(), Kind.WRITE, line);
        } else if (instruction instanceof AtomicAdd add) {
          site = new Site(add.array(), Kind.ADD, line);
        }
        if (site != null && !site.array().isWorkspace()) {
          siteIndices.put(instruction, found.size());
          found.add(site);
        }
      }
      lastLines.add(line);
    }
    sites = found.toArray(sites);
    isTraced = true;
  }

  boolean isTraced() {
    return isTraced;
  }

  boolean isTraced(Instruction access) {
    return siteIndices.containsKey(access);
  }

  /** Pushes the site of an access that is traced. */
  void loadSite(CodeBuilder code, Instruction access) {
    printed.load(code, sites, Names.of(Site[].class));
    code.loadConstant(siteIndices.getOrDefault(access, -1).intValue()).aaload();
  }

  /** Pushes a table, as an array of its type. */
  void loadTable(CodeBuilder code, Table table) {
    printed.load(
        code, tables.computeIfAbsent(table, Unit::toArray), Names.of(table.type()).arrayType());
  }

  private static Object toArray(Table table) {
    Object array = Frame.newArray(table.type(), table.entries().size());
    for (int i = 0; i < table.entries().size(); i++) {
      Constant entry = table.entries().get(i);
      switch (table.type()) {
        case BOOL, INT -> Array.setInt(array, i, (int) entry.word());
        case LONG -> Array.setLong(array, i, entry.word());
        case FLOAT -> Array.setFloat(array, i, entry.asFloat());
        case DOUBLE -> Array.setDouble(array, i, entry.asDouble());
      }
    }
    return array;
  }
}
