package walsim.primary;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import walsim.engine.Isolation;
import walsim.engine.Session;
import walsim.engine.Transaction;
import walsim.engine.catalog.CatalogRowCodec;
import walsim.engine.catalog.Column;
import walsim.engine.catalog.Index;
import walsim.engine.catalog.Table;
import walsim.engine.lock.LockMode;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;

/** The commands that define tables and indexes, and their catalog rows. */
class TableCommandsTest extends TableFixture {
  @BeforeEach
  void createTable() {
    startPrimary();
    createItems(100);
  }

  private Table readTable(String name) {
    return session.runQuery(Transaction::getTables).get(name);
  }

  private Table createIndex(WriteStatements client, Index index) {
    return client
        .session()
        .runQuery(transaction ->
            client
                .indexCommands()
                .createIndex(
                    transaction, transaction.lockTable(ITEMS, LockMode.SHARE, true), index));
  }

  @Test
  void catalogHoldsATableWithTheMaximumNumberOfColumns() {
    var columns = new ArrayList<Column>();
    for (int i = 0; i < Table.MAX_COLUMNS; i++) {
      columns.add(new Column("c" + i, DataTypes.VARCHAR, 14, i % 2 == 0, "'é'", null, 0));
    }
    List<Index> indexes = List.of(defineIndex(Index.Kind.UNIQUE_CONSTRAINT, 1599, 0));

    Table created =
        session.runQuery(
            transaction -> sql.tableCommands().createTable(transaction, "w", columns, indexes, 70));

    assertThat(readTable("w")).isEqualTo(created).isNotSameAs(created);
    assertThat(created.indexes().getFirst().name()).isEqualTo("w_c1599_c0_key");
    assertFails(
        "54011",
        () ->
            session.runQuery(transaction ->
                sql.tableCommands().addColumn(transaction, "w", Column.of("x", DataTypes.INT4))));
  }

  @Test
  void keyValueTableHasTheCatalogRowOfVersion2() {
    assertThat(CatalogRowCodec.encodeRows(readTable("t")))
        .singleElement()
        .hasToString("\\x" + "0140000000000000".repeat(2) + "74" + "00".repeat(63));
  }

  @Test
  void rowsFromBeforeAnAddedColumnHaveItsMissingValue() {
    insertRow("1|a|-");
    var column = new Column("n", DataTypes.INT2, -1, true, "7", Datum.ofLong(7, Short.BYTES), 0);
    Column required = Column.of("m", DataTypes.INT2).withNotNull();

    items =
        session.runQuery(transaction -> sql.tableCommands().addColumn(transaction, ITEMS, column));
    insertRow("2|b|-|3");
    createIndex(sql, defineIndex(Index.Kind.UNIQUE, 3));

    assertThat(scanIndex("items_n_idx")).containsExactly("2|b|-|3", "1|a|-|7");
    assertFails(
        "23502",
        () ->
            session.runQuery(
                transaction -> sql.tableCommands().addColumn(transaction, ITEMS, required)));
  }

  @Test
  void indexHasTheNewestVersionOfAHotChainAndIsHiddenFromOlderSnapshots() {
    insertRow("1|a|z");
    insertRow("2|a|z");
    Session older = connect().session();
    older.begin(Isolation.REPEATABLE_READ);
    older.runQuery(Transaction::getSnapshot);
    changeRow(sql, 2, "2|a|m");

    Index index = createIndex(sql, defineIndex(Index.Kind.UNIQUE, 2)).indexes().getLast();

    assertThat(scanIndex("items_note_idx")).containsExactly("2|a|m", "1|a|z");
    boolean isUsable =
        older.runQuery(transaction -> transaction.canUseIndex(index, transaction.getSnapshot()));
    assertThat(isUsable).isFalse();
    assertFails("23505", () -> createIndex(sql, defineIndex(Index.Kind.UNIQUE, 1)));
  }

  @Test
  void concurrentTransactionsEachAddAnIndex() {
    WriteStatements first = beginTransaction();
    createIndex(first, defineIndex(Index.Kind.NON_UNIQUE, 1));

    createIndex(sql, defineIndex(Index.Kind.NON_UNIQUE, 2, 2));
    first.session().commit();

    assertThat(readTable(ITEMS).indexes())
        .extracting(Index::name)
        .containsExactly("items_pkey", LABEL_INDEX, "items_label_idx1", "items_note_note1_idx");
  }

  @Test
  void transactionThatChangedALargeCatalogSeesLaterChangesAndRollbacks() {
    session.begin(Isolation.READ_COMMITTED);
    for (int i = 0; i < 70; i++) {
      sql.createTable("own" + i);
    }
    session.defineSavepoint("s");
    sql.dropTable("own0");
    assertThat(readTable("own0")).isNull();

    session.rollbackToSavepoint("s");
    assertThat(readTable("own0")).isNotNull();
    connect().createTable("other");
    assertThat(readTable("other")).isNotNull();
  }

  @Test
  void reservedNameIsRefused() {
    engine.catalog().reserveNames("t"::equals);

    engine.catalog().requireUnreserved(ITEMS);
    assertFails("42501", () -> engine.catalog().requireUnreserved("t"));
  }
}
