package walsim.engine.lock;

import org.jspecify.annotations.Nullable;
import walsim.wal.record.PrepareRecord;

/** Identifies a lockable object, with the field values of PostgreSQL's LOCKTAG. */
public record LockTag(int type, int field1, int field2, int field3) {
  private static final int RELATION = 0;
  private static final int TRANSACTION = 5;
  private static final int OBJECT = 8;

  public static LockTag ofRelation(int database, int relation) {
    return new LockTag(RELATION, database, relation, 0);
  }

  /** The tag that a transaction locks for its own xid, so that others can wait for it to end. */
  public static LockTag ofTransaction(int xid) {
    return new LockTag(TRANSACTION, xid, 0, 0);
  }

  /**
   * The tag of an object other than a relation: its catalog's OID, and an id within that catalog.
   */
  public static LockTag ofObject(int database, int catalog, int id) {
    return new LockTag(OBJECT, database, catalog, id);
  }

  public static LockTag of(PrepareRecord.HeldLock lock) {
    return new LockTag(lock.type(), lock.field1(), lock.field2(), lock.field3());
  }

  public PrepareRecord.HeldLock toHeldLock(LockMode mode) {
    return new PrepareRecord.HeldLock(type, field1, field2, field3, mode.number());
  }

  public boolean isRelation() {
    return type == RELATION;
  }

  public boolean isTransaction() {
    return type == TRANSACTION;
  }

  /** Returns the value of the column {@code pg_locks.locktype}. */
  public String getTypeName() {
    return isRelation() ? "relation" : isTransaction() ? "transactionid" : "object";
  }

  // The generated equals and hashCode would add method handle bootstrap time to every replay.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof LockTag that
        && field2 == that.field2
        && field1 == that.field1
        && field3 == that.field3
        && type == that.type;
  }

  @Override
  public int hashCode() {
    return (field1 * 31 + field2) * 31 + field3;
  }

  @Override
  public String toString() {
    String first = Integer.toUnsignedString(field1);
    String second = Integer.toUnsignedString(field2);
    return switch (type) {
      case RELATION -> "relation " + second + " of database " + first;
      case TRANSACTION -> "transaction " + first;
      default ->
          "object "
              + Integer.toUnsignedString(field3)
              + " of class "
              + second
              + " of database "
              + first;
    };
  }
}
