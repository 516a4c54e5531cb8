package walsim.primary.heap;

/**
 * The replica identity of the old row, which the record of an update or a delete carries for
 * logical decoding (ExtractReplicaIdentity).
 *
 * @param tuple in the form of a record, with NULL in the other columns
 * @param isWholeRow whether the table has REPLICA IDENTITY FULL
 */
public record OldIdentity(byte[] tuple, boolean isWholeRow) {
  public static final OldIdentity NONE = new OldIdentity(new byte[0], false);

  int selectFlag(int oldKeyFlag, int oldTupleFlag) {
    return tuple.length == 0 ? 0 : isWholeRow ? oldTupleFlag : oldKeyFlag;
  }
}
