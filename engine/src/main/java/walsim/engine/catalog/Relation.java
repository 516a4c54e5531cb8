package walsim.engine.catalog;

import walsim.engine.lock.LockTag;

/** A catalog object that statements lock by its OID. */
public sealed interface Relation permits Table, Sequence {
  int oid();

  default LockTag lockTag() {
    return LockTag.ofRelation(Table.DATABASE, oid());
  }
}
