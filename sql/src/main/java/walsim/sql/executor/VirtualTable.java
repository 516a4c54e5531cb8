package walsim.sql.executor;

import java.util.List;
import java.util.function.Function;
import walsim.engine.type.Datum;
import walsim.sql.ColumnDefinition;

/**
 * A system view, whose rows are computed once for each scan. Instances are immutable.
 *
 * @param reader returns one value per column for each row; a null element is SQL NULL
 */
public record VirtualTable(
    String name,
    List<ColumnDefinition> columns,
    Function<StatementContext, List<Datum[]>> reader) {}
