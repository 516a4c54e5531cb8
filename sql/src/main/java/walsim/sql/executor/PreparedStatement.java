package walsim.sql.executor;

import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.type.DataType;
import walsim.sql.ColumnDefinition;
import walsim.sql.Statement;

/**
 * A parsed statement whose parameter types are resolved.
 *
 * @param statement null for an empty query string
 * @param columns null if the statement returns no rows
 */
public record PreparedStatement(
    @Nullable Statement statement,
    List<DataType> parameterTypes,
    @Nullable List<ColumnDefinition> columns) {}
