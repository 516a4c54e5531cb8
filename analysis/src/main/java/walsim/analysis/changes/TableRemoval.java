package walsim.analysis.changes;

import org.jspecify.annotations.Nullable;
import walsim.wal.RelFileLocator;

/**
 * A truncate or a drop. Its rows stay in {@code file} until the commit deletes that.
 *
 * @param file null if the file was deleted before the commit
 * @param rowCount the number of rows if {@code file} is null
 * @param isDecodable whether the columns of {@code table} describe the rows in {@code file}
 */
record TableRemoval(
    ChangedTable table, @Nullable RelFileLocator file, long rowCount, boolean isDecodable)
    implements BufferedTable {}
