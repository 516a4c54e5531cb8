package walsim.primary;

import java.util.List;
import java.util.StringJoiner;
import walsim.engine.Transaction;
import walsim.engine.buffer.Buffer;
import walsim.engine.buffer.BufferPool;
import walsim.engine.buffer.RelationFork;
import walsim.engine.catalog.Column;
import walsim.engine.catalog.Sequence;
import walsim.engine.catalog.Table;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.lock.LockMode;
import walsim.engine.page.SequenceTuple;
import walsim.wal.ByteWriter;
import walsim.wal.ForkNumber;
import walsim.wal.RecordBuilder;
import walsim.wal.RecordType;
import walsim.wal.Xids;

/**
 * Creates, advances and drops sequences. A record covers the next values in advance, so after a
 * crash or a failover a sequence skips values, and never repeats one that a commit has used.
 */
public final class SequenceCommands {
  /** The values that a record covers beyond the one that is returned (SEQ_LOG_VALS). */
  private static final int PRELOGGED_VALUE_COUNT = 32;

  private final RelationStorage storage;
  private final BufferPool pool;

  SequenceCommands(RelationStorage storage) {
    this.storage = storage;
    this.pool = storage.engine().bufferPool();
  }

  public Sequence createSequence(Transaction transaction, String name, Sequence.Options options) {
    return createSequence(transaction, name, options, Sequence.NO_OWNER);
  }

  Sequence createSequence(
      Transaction transaction, String name, Sequence.Options options, int ownerTable) {
    options.requireValid();
    RelationNames.reserveName(transaction, name);
    int oid = storage.idAllocator().assignOids(1);
    var sequence = new Sequence(name, oid, oid, ownerTable, options);
    transaction.acquireLock(sequence.lockTag(), LockMode.ACCESS_EXCLUSIVE, true);
    addSequence(transaction, sequence);
    return sequence;
  }

  private void addSequence(Transaction transaction, Sequence sequence) {
    storage.createFiles(transaction, List.of(sequence.locator()));
    Buffer buffer = pool.extendFork(getFork(sequence));
    logTuple(
        transaction, sequence, buffer, new SequenceTuple(sequence.options().start(), 0, false));
    buffer.unlockExclusiveAndUnpin();
    storage.createCatalogWriter(transaction).add(sequence);
  }

  /** Drops a sequence that no column's default uses. */
  public void dropSequence(Transaction transaction, String name) {
    Sequence sequence = removeSequence(transaction, name);
    var dependents = new StringJoiner("\n");
    for (Table table : transaction.getTables().values()) {
      for (Column column : table.columns()) {
        if (column.dependsOn(sequence)) {
          dependents.add(
              "default value for column %s of table %s depends on sequence %s"
                  .formatted(column.name(), table.name(), name));
        }
      }
    }
    if (dependents.length() > 0) {
      throw new SqlException(
              SqlState.DEPENDENT_OBJECTS_STILL_EXIST,
              "cannot drop sequence " + name + " because other objects depend on it")
          .withDetail(dependents.toString())
          .withHint("Use DROP ... CASCADE to drop the dependent objects too.");
    }
  }

  Sequence removeSequence(Transaction transaction, String name) {
    Sequence sequence = transaction.lockSequence(name, LockMode.ACCESS_EXCLUSIVE);
    storage.createCatalogWriter(transaction).remove(sequence);
    transaction.scheduleFileDeletion(List.of(sequence.locator()), List.of());
    return sequence;
  }

  /** Gives a sequence a new file at its start value, so that an abort restores the old value. */
  void restartSequence(Transaction transaction, String name) {
    Sequence old = removeSequence(transaction, name);
    int file = storage.idAllocator().assignOids(1);
    addSequence(transaction, new Sequence(name, old.oid(), file, old.ownerTable(), old.options()));
  }

  /** Advances a sequence that is {@linkplain Transaction#openSequence open} (nextval_internal). */
  public long getNextValue(Transaction transaction, Sequence sequence) {
    while (true) {
      Buffer buffer = pool.pinAndLockExclusive(getFork(sequence), 0);
      try {
        SequenceTuple old = SequenceTuple.read(buffer.page());
        long value = old.isCalled() ? getSuccessor(sequence, old.lastValue()) : old.lastValue();
        // A checkpoint that begins after the comparison must find the page dirty.
        buffer.markDirty();
        if (old.isCalled()
            && old.logCount() > 0
            && !storage.wal().precedesRedoPosition(buffer.page().lsn())) {
          new SequenceTuple(value, old.logCount() - 1, true).write(buffer.page());
          return value;
        }
        if (transaction.topXid() != Xids.NONE) {
          logValuesFrom(transaction, sequence, buffer, value);
          return value;
        }
      } finally {
        buffer.unlockExclusiveAndUnpin();
      }
      // With an xid, the commit waits until the record is durable and replicated.
      transaction.getOrAssignTopXid();
    }
  }

  private void logValuesFrom(
      Transaction transaction, Sequence sequence, Buffer buffer, long value) {
    long logged = value;
    int count = 0;
    for (; count < PRELOGGED_VALUE_COUNT && !isLastValue(sequence.options(), logged); count++) {
      logged += sequence.options().increment();
    }
    logTuple(transaction, sequence, buffer, new SequenceTuple(logged, 0, true));
    new SequenceTuple(value, count, true).write(buffer.page());
  }

  /** Sets the value of a sequence that is open (do_setval). An abort does not undo it. */
  public void setValue(Transaction transaction, Sequence sequence, long value, boolean isCalled) {
    Sequence.Options options = sequence.options();
    if (value < options.minimum() || value > options.maximum()) {
      throw new SqlException(
          SqlState.NUMERIC_VALUE_OUT_OF_RANGE,
          "setval: value %s is out of bounds for sequence \"%s\" (%s..%s)"
              .formatted(value, sequence.name(), options.minimum(), options.maximum()));
    }
    transaction.getOrAssignTopXid();
    Buffer buffer = pool.pinAndLockExclusive(getFork(sequence), 0);
    logTuple(transaction, sequence, buffer, new SequenceTuple(value, 0, isCalled));
    buffer.unlockExclusiveAndUnpin();
  }

  private static boolean isLastValue(Sequence.Options options, long value) {
    // The distance to the bound, and the size of a step, can exceed Long.MAX_VALUE.
    long increment = options.increment();
    return increment > 0
        ? Long.compareUnsigned(options.maximum() - value, increment) < 0
        : Long.compareUnsigned(value - options.minimum(), -increment) < 0;
  }

  private static long getSuccessor(Sequence sequence, long value) {
    Sequence.Options options = sequence.options();
    boolean ascends = options.increment() > 0;
    if (!isLastValue(options, value)) {
      return value + options.increment();
    }
    if (options.cycles()) {
      return ascends ? options.minimum() : options.maximum();
    }
    throw new SqlException(
        SqlState.SEQUENCE_GENERATOR_LIMIT_EXCEEDED,
        "nextval: reached %s value of sequence \"%s\" (%s)"
            .formatted(
                ascends ? "maximum" : "minimum",
                sequence.name(),
                ascends ? options.maximum() : options.minimum()));
  }

  /** Rewrites the page, which is pinned and locked exclusively. */
  private void logTuple(
      Transaction transaction, Sequence sequence, Buffer buffer, SequenceTuple tuple) {
    ByteWriter data = sequence.locator().write(new ByteWriter()).writeBytes(tuple.encode());
    var record = new RecordBuilder(RecordType.SEQUENCE_LOG, data).setXid(transaction.topXid());
    storage.wal().beginPageChange(record, sequence.locator()).registerNewPage(0, buffer).apply();
  }

  private RelationFork getFork(Sequence sequence) {
    return pool.getFork(sequence.locator(), ForkNumber.MAIN);
  }
}
