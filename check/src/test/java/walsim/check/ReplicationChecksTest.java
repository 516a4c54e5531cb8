package walsim.check;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.check.clientlog.ClientLogEntry;
import walsim.check.node.TestNode;
import walsim.engine.Durability;
import walsim.engine.Isolation;
import walsim.engine.Transaction;
import walsim.engine.catalog.Subscription;
import walsim.engine.scan.KeyRange;
import walsim.logical.decode.SlotOptions;
import walsim.logical.protocol.LogicalMessage;
import walsim.logical.publish.PublicationCommands;
import walsim.logical.publish.SlotCommands;
import walsim.logical.publish.SlotRead;
import walsim.primary.WriteStatements;
import walsim.wal.Lsn;

/** Tests {@link SlotCheck} and {@link SubscriberCheck} with injected faults. */
class ReplicationChecksTest extends CheckFixture {
  private final History history = new History();
  private final WalGeneration walGeneration = new WalGeneration(null, Lsn.NONE);
  private final NodeView view = new NodeView(engine, walGeneration, Lsn.MAX, Lsn.NONE);

  private long getInsertedLsn() {
    return node.primary().wal().insertedLsn();
  }

  private void endTransaction(
      History.TransactionInfo writer, ClientLogEntry.Kind outcome, Supplier<Durability> ending) {
    history.add(new History.Request(writer, outcome, getInsertedLsn()));
    Durability durability = ending.get();
    history.recordAcknowledgement(
        writer,
        walGeneration,
        new ClientLogEntry(outcome, writer.xid(), getInsertedLsn(), durability, List.of()));
  }

  @BeforeEach
  void createPublication() {
    var writer = new History.TransactionInfo("the owner", walGeneration, beginTransaction());
    session.execute(transaction ->
        new PublicationCommands(node.primary(), transaction).create("pb", true, List.of()));
    history.add(
        new History.PublicationChange(
            writer, writer.xid(), getInsertedLsn(), "pb", _ -> true, _ -> false));
    endTransaction(writer, ClientLogEntry.Kind.COMMITTED, session::commit);
  }

  private History.TransactionInfo beginRecordedInsert(long id) {
    return beginRecordedInsert(sql, id);
  }

  /** Begins a transaction in the session of {@code statements}, and leaves it open. */
  private History.TransactionInfo beginRecordedInsert(WriteStatements statements, long id) {
    statements.session().begin(Isolation.READ_COMMITTED);
    var writer =
        new History.TransactionInfo(
            "a writer", walGeneration, statements.session().runQuery(Transaction::getOrAssignXid));
    long from = getInsertedLsn();
    statements.insert("t", KeyRange.of(id), 10 * id);
    history.add(
        new History.Change(
            writer,
            writer.xid(),
            from,
            getInsertedLsn(),
            table,
            History.Operation.INSERT,
            List.of(),
            List.of(createValues(id, 10 * id))));
    return writer;
  }

  private SlotCheck createSlot() {
    long from = getInsertedLsn();
    session.execute(transaction ->
        node.publisher()
            .slotCommands()
            .createSlot(transaction, "test", SlotOptions.ofPgoutput(true, false)));
    return new SlotCheck("test", true, from, getInsertedLsn());
  }

  /**
   * Commits {@code edit} of the publication "few", which afterwards contains the table if {@code
   * hasTable}.
   */
  private void editPublication(boolean hasTable, Consumer<PublicationCommands> edit) {
    var writer = new History.TransactionInfo("the owner", walGeneration, beginTransaction());
    session.execute(
        transaction -> edit.accept(new PublicationCommands(node.primary(), transaction)));
    history.add(
        new History.PublicationChange(
            writer, writer.xid(), getInsertedLsn(), "few", _ -> hasTable, _ -> !hasTable));
    endTransaction(writer, ClientLogEntry.Kind.COMMITTED, session::commit);
  }

  /**
   * Row 1 is inserted before the table joins or leaves the publication, and committed last. Row 2
   * is inserted before that change too, or after it. The check is given the rows in {@code ids}.
   */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          true  | before | ''  |
          true  | before | 1   | the insert of (1, 10), which is not a published change
          true  | before | 2   | the insert of (2, 20), which is not a published change
          false | before | 2 1 |
          false | before | 2   | never yields the insert of (1, 10)
          false | before | 1   | never yields the insert of (2, 20)
          true  | after  | 2 1 |
          true  | after  | 2   | never yields the insert of (1, 10)
          false | after  | ''  |
          false | after  | 1   | the insert of (1, 10), which is not a published change
          """)
  void expectedChangesAreExactWhenPublicationChangesDuringTransaction(
      boolean joins, String secondInsert, String ids, String problem) {
    List<String> tables = List.of("t");
    editPublication(!joins, each -> each.create("few", false, joins ? List.of() : tables));
    SlotCheck check = createSlot();
    WriteStatements first = node.connect();
    WriteStatements second = node.connect();
    History.TransactionInfo firstWriter = beginRecordedInsert(first, 1);
    History.TransactionInfo early =
        secondInsert.equals("before") ? beginRecordedInsert(second, 2) : null;
    editPublication(joins, each -> each.setTables("few", joins ? tables : List.of()));
    endTransaction(
        early != null ? early : beginRecordedInsert(second, 2),
        ClientLogEntry.Kind.COMMITTED,
        second.session()::commit);
    endTransaction(firstWriter, ClientLogEntry.Kind.COMMITTED, first.session()::commit);
    SlotCheck.PendingRead read = check.beginRead(history, view, getInsertedLsn(), List.of("few"));
    var messages = new ArrayList<LogicalMessage>();
    SlotCommands.DecodedRange range =
        node.publisher()
            .slotCommands()
            .readSlot(
                session.backend(), "test", SlotRead.ofPublications(List.of("pb"), messages::add));
    messages.removeIf(message ->
        message instanceof LogicalMessage.RowChange row
            && !ids.contains(row.newRow().toValues().getFirst()));

    read.checkMessages(history, view, getInsertedLsn(), range, messages, violations);

    assertViolation(SlotCheck.NAME, problem);
  }

  /** The second read starts where the first did, and repeats its messages or yields none. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          true  | false | true  |
          true  | false | false | never yields the insert of (1, 10)
          true  | true  | true  | twice
          false | false | true  | twice
          """)
  void readIsRepeatedOnlyAfterACrashWithNoCheckpointBeforeIt(
      boolean crashes, boolean checkpoints, boolean repeats, String problem) {
    SlotCheck check = createSlot();
    endTransaction(beginRecordedInsert(1), ClientLogEntry.Kind.COMMITTED, session::commit);
    var messages = new ArrayList<LogicalMessage>();
    SlotCheck.PendingRead read = check.beginRead(history, view, getInsertedLsn(), List.of("pb"));
    SlotCommands.DecodedRange range =
        node.publisher()
            .slotCommands()
            .readSlot(
                session.backend(), "test", SlotRead.ofPublications(List.of("pb"), messages::add));
    read.checkMessages(history, view, getInsertedLsn(), range, messages, violations);
    if (checkpoints) {
      check.beginCheckpoint(walGeneration).run();
    }
    var later =
        new NodeView(
            engine,
            crashes ? new WalGeneration(walGeneration, getInsertedLsn()) : walGeneration,
            Lsn.MAX,
            Lsn.NONE);

    check
        .beginRead(history, later, getInsertedLsn(), List.of("pb"))
        .checkMessages(
            history, later, getInsertedLsn(), range, repeats ? messages : List.of(), violations);

    assertViolation(SlotCheck.NAME, problem);
  }

  /**
   * The slot's messages are Begin, Relation, row 1, Commit; Begin, row 2, Commit; and BeginPrepare,
   * row 3, Prepare, CommitPrepared. The first parameter lists the indexes of those that the check
   * receives.
   */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0 1 2 3 4 5 6 7 8 9 10       |
          0 1 2 3 7 8 9 10             | never yields the insert of (2, 20)
          0 1 2 3 4 6 7 8 9 10         | never yields the insert of (2, 20)
          0 1 2 2 3 4 5 6 7 8 9 10     | the insert of (1, 10), which is not a published change
          0 1 2 3 4 5 6 4 5 6 7 8 9 10 | twice
          4 5 6 0 1 2 3 7 8 9 10       | out of commit order
          0 1 2 3 4 5 6 7 8 9          | never yields the outcome of prepared
          0 1 2 3 4 5 6 10             | without its PREPARE
          """)
  void slotMustYieldCompleteTransactionsOnceInCommitOrder(String kept, String problem) {
    SlotCheck check = createSlot();
    endTransaction(beginRecordedInsert(1), ClientLogEntry.Kind.COMMITTED, session::commit);
    endTransaction(beginRecordedInsert(2), ClientLogEntry.Kind.COMMITTED, session::commit);
    History.TransactionInfo prepared = beginRecordedInsert(3);
    endTransaction(prepared, ClientLogEntry.Kind.PREPARED, () -> sql.prepare("p"));
    endTransaction(prepared, ClientLogEntry.Kind.COMMITTED, () -> sql.finishPrepared("p", true));
    var all = new ArrayList<LogicalMessage>();
    SlotCheck.PendingRead read = check.beginRead(history, view, getInsertedLsn(), List.of("pb"));
    SlotCommands.DecodedRange range =
        node.publisher()
            .slotCommands()
            .readSlot(session.backend(), "test", SlotRead.ofPublications(List.of("pb"), all::add));

    read.checkMessages(
        history,
        view,
        getInsertedLsn(),
        range,
        Stream.of(kept.split(" ")).map(index -> all.get(Integer.parseInt(index))).toList(),
        violations);

    assertViolation(SlotCheck.NAME, problem);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1 | 10 | true  | false |
          1 | 11 | true  | false | lacks row (1, 10) in "t", which its publisher has
          0 | 30 | true  | false | has row (0, 30) in "t", which its publisher lacks
          1 | 10 | false | false | has not prepared transaction
          1 | 10 | true  | true  | has not finished prepared transaction
          """)
  void subscriberMustHaveTheRowsAndThePreparedTransactions(
      long id, long value, boolean prepares, boolean finished, String problem) {
    endTransaction(beginRecordedInsert(1), ClientLogEntry.Kind.COMMITTED, session::commit);
    var subscription =
        new Subscription(
            99, "sub", "primary", List.of("pb"), 1, false, Subscription.TwoPhase.ENABLED, false);
    try (TestNode subscriberNode = TestNode.startPrimary("max_prepared_transactions=1")) {
      WriteStatements local = subscriberNode.connect();
      int oid = local.createTable("t").oid();
      local.insert("t", KeyRange.of(id), value);
      local
          .session()
          .execute(transaction -> {
            subscriberNode.primary().createCatalogWriter(transaction).add(subscription);
            subscriberNode
                .primary()
                .createCatalogWriter(transaction)
                .add(new Subscription.Member(99, oid, Subscription.TableState.READY, 1));
          });
      var subscriber =
          new NodeView(
              subscriberNode.engine(), new WalGeneration(null, Lsn.NONE), Lsn.MAX, Lsn.NONE);
      var check = new SubscriberCheck();
      check.checkSubscription(history, view, getInsertedLsn(), subscriber, "sub", violations);
      History.TransactionInfo writer = beginRecordedInsert(2);
      endTransaction(writer, ClientLogEntry.Kind.PREPARED, () -> sql.prepare("p"));
      if (prepares) {
        local.session().begin(Isolation.READ_COMMITTED);
        local.prepare(subscription.formatGid(writer.xid()));
      }
      if (finished) {
        endTransaction(
            writer, ClientLogEntry.Kind.ROLLED_BACK, () -> sql.finishPrepared("p", false));
      }

      check.checkSubscription(history, view, getInsertedLsn(), subscriber, "sub", violations);
    }

    assertViolation(SubscriberCheck.NAME, problem);
  }

  private void assertViolation(String check, String problem) {
    if (problem == null) {
      assertThat(violations.list()).isEmpty();
    } else {
      assertThat(listFailedChecks()).containsOnly(check);
      assertThat(violations.list().get(0).message()).contains(problem);
    }
  }
}
