package dev.ferry.system;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ModifiersTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import javax.lang.model.element.Modifier;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/** Reads the comments that a user of some packages can see, with the JDK's parser. */
final class PublicJavadoc {
  /**
   * The comment on a package, type or member, on one line. It is empty if there is none.
   *
   * @param name such as {@code Stream.copy}
   * @param owner the comment on the type or package that declares it, and null for a package
   */
  record Comment(String name, String text, Tree tree, Comment owner) {
    boolean isAnnotated(String annotation) {
      return modifiers(tree).getAnnotations().stream()
          .anyMatch(it -> it.getAnnotationType().toString().equals(annotation));
    }

    boolean isOnMethod() {
      return tree instanceof MethodTree method && method.getReturnType() != null;
    }
  }

  private final Trees trees;
  private final List<Comment> comments = new ArrayList<>();

  private PublicJavadoc(Trees trees) {
    this.trees = trees;
  }

  static List<Comment> of(List<Path> packageFolders) throws IOException {
    List<Path> sources = new ArrayList<>();
    for (Path folder : packageFolders) {
      try (var files = Files.newDirectoryStream(folder, "*.java")) {
        files.forEach(sources::add);
      }
    }
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    try (StandardJavaFileManager files =
        compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8)) {
      var units = files.getJavaFileObjectsFromPaths(sources);
      var task =
          (JavacTask) compiler.getTask(null, files, null, List.of("-proc:none"), null, units);
      PublicJavadoc reader = new PublicJavadoc(Trees.instance(task));
      task.parse().forEach(reader::read);
      return reader.comments;
    }
  }

  private void read(CompilationUnitTree unit) {
    TreePath root = new TreePath(unit);
    Comment inPackage =
        add(unit.getPackageName().toString(), new TreePath(root, unit.getPackage()), null);
    unit.getTypeDecls().forEach(type -> read(new TreePath(root, type), inPackage));
  }

  private void read(TreePath path, Comment owner) {
    Tree tree = path.getLeaf();
    if (!isVisible(tree, owner.tree())) {
      return;
    }
    String prefix = owner.tree() instanceof ClassTree ? owner.name() + "." : "";
    switch (tree) {
      case ClassTree type -> {
        Comment comment = add(prefix + type.getSimpleName(), path, owner);
        type.getMembers().forEach(member -> read(new TreePath(path, member), comment));
      }
      case MethodTree method -> add(prefix + method.getName(), path, owner);
      default -> add(prefix + ((VariableTree) tree).getName(), path, owner);
    }
  }

  private Comment add(String name, TreePath path, Comment owner) {
    String text = Objects.requireNonNullElse(trees.getDocComment(path), "");
    Comment comment = new Comment(name, text.replaceAll("\\s+", " "), path.getLeaf(), owner);
    comments.add(comment);
    return comment;
  }

  private static boolean isVisible(Tree tree, Tree owner) {
    if (!(tree instanceof ClassTree
        || tree instanceof MethodTree
        || tree instanceof VariableTree)) {
      return false;
    }
    Set<Modifier> flags = modifiers(tree).getFlags();
    return owner.getKind() == Tree.Kind.INTERFACE
        ? !flags.contains(Modifier.PRIVATE)
        : flags.contains(Modifier.PUBLIC) || flags.contains(Modifier.PROTECTED);
  }

  private static ModifiersTree modifiers(Tree tree) {
    return switch (tree) {
      case ClassTree type -> type.getModifiers();
      case MethodTree method -> method.getModifiers();
      default -> ((VariableTree) tree).getModifiers();
    };
  }
}
