package walsim.analysis.changes;

import java.time.ZoneId;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Which changes to collect.
 *
 * @param database the name of a database, or null for all
 * @param tables table names, each with or without its schema; empty for all. A table includes its
 *     partitions and inheritance children
 * @param transactions selects by xid or LSN
 * @param zone the time zone of timestamptz values
 */
public record ChangeSelection(
    @Nullable String database,
    List<String> tables,
    Predicate<TransactionOutcome> transactions,
    ZoneId zone) {}
