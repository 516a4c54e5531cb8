package walsim.cluster.catalog;

import walsim.engine.Engine;
import walsim.engine.tuple.ToastReader;
import walsim.wal.RelFileLocator;

/**
 * The files of a TOAST table and of its index.
 *
 * @param isIndexComplete if false, a value that the index lacks is searched in the heap
 */
public record ToastFiles(
    RelFileLocator heap, RelFileLocator index, String name, boolean isIndexComplete) {
  /** Returns a reader of these files that needs no catalog, and so survives later DDL. */
  public ToastReader createReader(Engine engine) {
    return new ToastFetcher(engine, _ -> this);
  }
}
