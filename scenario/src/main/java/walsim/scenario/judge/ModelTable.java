package walsim.scenario.judge;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import walsim.check.RowValues;
import walsim.engine.catalog.Index;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;
import walsim.engine.type.TextFormat;
import walsim.sql.ColumnDefinition;
import walsim.sql.SchemaCommand;

/**
 * The tables of one name in one cluster. A DROP TABLE counts as a truncation, so all must have the
 * same definition. The model ignores columns that are added later.
 */
final class ModelTable {
  /** The types in which equal values have equal text, under every setting. */
  static final Set<DataType> TYPES =
      Set.of(
          DataTypes.BOOL,
          DataTypes.INT2,
          DataTypes.INT4,
          DataTypes.INT8,
          DataTypes.TEXT,
          DataTypes.VARCHAR);

  final String cluster;
  final String name;
  private final List<ColumnDefinition> columns = new ArrayList<>();
  private final List<Integer> keyColumns = new ArrayList<>();
  private SchemaCommand.@Nullable CreateTable definition;
  private boolean isExcluded;

  ModelTable(String cluster, String name) {
    this.cluster = cluster;
    this.name = name;
  }

  /** Whether the model stays valid after {@code alteration}. */
  static boolean isCompatible(SchemaCommand.Alteration alteration) {
    return !(alteration instanceof SchemaCommand.DropConstraint
        || alteration instanceof SchemaCommand.AddConstraint
        || (alteration instanceof SchemaCommand.AddColumn add && !add.constraints().isEmpty()));
  }

  void addDefinition(SchemaCommand.CreateTable create) {
    if (definition != null) {
      isExcluded |= !hasDefinition(create);
      return;
    }
    definition = create;
    for (SchemaCommand.ColumnClause column : create.columns()) {
      DataType type = DataTypes.findBuiltIn(column.type().name().name());
      if (type == null
          || !TYPES.contains(type)
          || column.type().array()
          || !column.type().modifiers().isEmpty()
          || column.isIdentity()) {
        isExcluded = true;
        return;
      }
      columns.add(new ColumnDefinition(column.name(), type));
    }
    List<String> names = columns.stream().map(ColumnDefinition::name).toList();
    create.constraints().stream()
        .filter(index -> index.kind() == Index.Kind.PRIMARY_KEY)
        .flatMap(index -> index.keys().stream())
        .forEach(key -> keyColumns.add(names.indexOf(key.column())));
    isExcluded |= keyColumns.contains(-1);
  }

  private boolean hasDefinition(SchemaCommand.CreateTable create) {
    return definition != null
        && definition.columns().equals(create.columns())
        && definition.constraints().equals(create.constraints());
  }

  boolean hasDefinitionOf(ModelTable other) {
    return other.isModelled() && hasDefinition(requireNonNull(other.definition));
  }

  /** Makes the checks skip the table, because the model does not know its rows. */
  void exclude() {
    isExcluded = true;
  }

  boolean isModelled() {
    return definition != null && !isExcluded;
  }

  List<ColumnDefinition> getColumns() {
    return columns;
  }

  /** Returns the indexes of the primary key's columns; empty if there is none. */
  List<Integer> getKeyColumns() {
    return keyColumns;
  }

  List<@Nullable String> listDefaults() {
    return requireNonNull(definition).columns().stream()
        .<@Nullable String>map(column -> column.defaultTexts().stream().findFirst().orElse(null))
        .toList();
  }

  /** Returns the key's elements of {@code row}, or without a key those of all modelled columns. */
  <T extends @Nullable Object> List<T> selectIdentity(List<T> row) {
    return keyColumns.isEmpty()
        ? row.subList(0, columns.size())
        : keyColumns.stream().map(row::get).toList();
  }

  List<@Nullable Datum> selectIdentity(RowValues row) {
    return selectIdentity(Arrays.asList(row.values()));
  }

  /** Formats {@code values}, whose types are those of {@code columns}, as a client gets them. */
  static List<@Nullable String> formatRow(
      List<ColumnDefinition> columns, @Nullable Datum[] values) {
    List<@Nullable String> texts = new ArrayList<>(columns.size());
    for (int index = 0; index < columns.size(); index++) {
      Datum value = values[index];
      texts.add(
          value == null ? null : columns.get(index).type().formatText(value, TextFormat.DEFAULT));
    }
    return texts;
  }
}
