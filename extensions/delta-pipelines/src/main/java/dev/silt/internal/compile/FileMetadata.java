package dev.silt.internal.compile;

import static java.util.stream.Collectors.joining;

import dev.silt.internal.dialect.StatementParser.BlockContext;
import dev.silt.internal.dialect.StatementParser.RelationContext;
import dev.silt.internal.dialect.StatementParser.SelectItemContext;
import dev.silt.internal.ingest.FileRows;
import dev.silt.internal.query.Trees;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.antlr.v4.runtime.tree.ParseTree;

/** The hidden column {@code _metadata}, which a flow's inputs have as an ordinary one. */
final class FileMetadata {
  private static final String NAME = FileRows.METADATA.name();

  private FileMetadata() {}

  /** Whether the SELECT that a relation is in names the column. */
  static boolean isWanted(RelationContext relation) {
    return new ColumnUses(relation).names(NAME);
  }

  /** The new text of each star that must leave the column out. */
  static Map<ParseTree, String> stars(BlockContext block, Function<ParseTree, String> text) {
    List<String> files =
        block.joined().stream()
            .flatMap(
                joined ->
                    Trees.find(
                        joined,
                        part ->
                            part instanceof RelationContext relation && relation.joined() == null))
            .map(RelationContext.class::cast)
            .filter(relation -> Reads.isOfFiles(relation) && isWanted(relation))
            .map(Rewriter::alias)
            .toList();
    Map<ParseTree, String> stars = new HashMap<>();
    for (SelectItemContext item : block.selectItem()) {
      List<String> hidden =
          files.stream()
              .filter(
                  alias ->
                      item.star != null
                          && (item.qualifier == null
                              || Trees.name(item.qualifier).equalsIgnoreCase(alias)))
              .map(alias -> (item.qualifier == null ? Sql.name(alias) + "." : "") + NAME)
              .toList();
      if (!hidden.isEmpty()) {
        Stream<String> others =
            Stream.ofNullable(item.except).flatMap(list -> list.qualifiedName().stream()).map(text);
        stars.put(
            item,
            (item.qualifier == null ? "" : text.apply(item.qualifier) + ".")
                + Stream.concat(others, hidden.stream()).collect(joining(", ", "* EXCEPT (", ")")));
      }
    }
    return stars;
  }
}
