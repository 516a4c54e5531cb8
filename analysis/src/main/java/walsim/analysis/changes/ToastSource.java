package walsim.analysis.changes;

import org.jspecify.annotations.Nullable;
import walsim.cluster.catalog.ToastFiles;
import walsim.engine.Engine;
import walsim.engine.tuple.ToastPointer;
import walsim.engine.tuple.ToastReader;

/**
 * The TOAST files of one table file. Values are read at the commit, and until then no pruning can
 * remove those that the transaction has written, kept or deleted.
 */
final class ToastSource implements ToastReader {
  private final Engine engine;
  private @Nullable ToastFiles files;
  private ToastReader reader = ToastReader.NONE;

  ToastSource(Engine engine) {
    this.engine = engine;
  }

  @Nullable ToastFiles files() {
    return files;
  }

  void setFiles(ToastFiles newFiles) {
    files = newFiles;
    reader = newFiles.createReader(engine);
  }

  @Override
  public byte[] readChunks(ToastPointer pointer) {
    return reader.readChunks(pointer);
  }
}
