package walsim.sql.executor;

import java.util.Comparator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import walsim.engine.catalog.Table;
import walsim.engine.error.SqlException;
import walsim.engine.type.Datum;
import walsim.engine.xact.Snapshot;

/**
 * A query's scan of a table. Its rows have one element for each column, with null for NULL.
 *
 * @param filter the whole WHERE clause, which takes no runtime step and may throw {@link
 *     SqlException}; null if it calls a session function or reads a system column
 * @param order that of the index in the direction of the scan; null for a sequential scan
 * @param description such as "a backward scan of index t_pkey"
 */
public record TableScanInfo(
    Table table,
    Snapshot snapshot,
    @Nullable Predicate<Datum[]> filter,
    @Nullable Comparator<Datum[]> order,
    String description) {}
