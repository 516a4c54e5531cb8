package walsim.engine.tuple;

import walsim.engine.type.CorruptDataException;

/** Fetches the values that tuples store out of line. */
@FunctionalInterface
public interface ToastReader {
  /** For index tuples, composite values and tables without a TOAST table. */
  ToastReader NONE =
      new ToastReader() {
        @Override
        public byte[] readChunks(ToastPointer pointer) {
          throw new CorruptDataException("a TOAST pointer is in a tuple that has no TOAST table");
        }
      };

  /**
   * Returns the chunk_data of the value's chunks, concatenated in chunk_seq order and not
   * decompressed. The pointer may be corrupt, so allocate for the chunks found, not for its sizes.
   */
  byte[] readChunks(ToastPointer pointer);
}
