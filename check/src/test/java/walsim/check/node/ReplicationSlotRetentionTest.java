package walsim.check.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import walsim.engine.Isolation;
import walsim.engine.Session;
import walsim.engine.replication.LogicalSlot;
import walsim.engine.runtime.Disk;
import walsim.engine.scan.KeyRange;
import walsim.logical.decode.SlotOptions;
import walsim.logical.protocol.LogicalMessage;
import walsim.logical.publish.PublicationCommands;
import walsim.logical.publish.SlotRead;
import walsim.primary.WriteStatements;
import walsim.wal.InputException;

/** The catalog rows, WAL and spill files that a slot retains, and when it releases them. */
class ReplicationSlotRetentionTest {
  private final TestNode node = TestNode.startPrimary("logical_decoding_work_mem=64kB");
  private final WriteStatements sql = node.connect();
  private final Session session = sql.session();

  @BeforeEach
  void createSlot() {
    sql.createTable("t");
    session.execute(transaction ->
        new PublicationCommands(node.primary(), transaction).create("pb", true, List.of()));
    session.execute(transaction ->
        node.publisher()
            .slotCommands()
            .createSlot(transaction, "test", SlotOptions.ofPgoutput(false, false)));
  }

  @AfterEach
  void stopNode() {
    node.close();
  }

  private List<LogicalMessage> readChanges() {
    var messages = new ArrayList<LogicalMessage>();
    node.primary().checkpointer().logStandbySnapshot();
    node.flush();
    node.publisher()
        .slotCommands()
        .readSlot(session.backend(), "test", SlotRead.ofPublications(List.of("pb"), messages::add));
    return messages;
  }

  private LogicalSlot getSlot() {
    return (LogicalSlot) node.engine().slots().list().getFirst().slot();
  }

  private boolean hasCatalogRow(String table) {
    sql.vacuumCatalog();
    return node.engine().catalog().read((_, _) -> true).tables().containsKey(table);
  }

  @Test
  void catalogRowsStayUntilTheSlotHasMovedPastTheirDeletion() {
    sql.dropTable("t");
    assertThat(hasCatalogRow("t")).isTrue();

    readChanges();

    assertThat(hasCatalogRow("t")).isFalse();
  }

  @Test
  void restartPointWaitsForTheOldestOpenTransaction() {
    readChanges();
    long before = node.flush();
    session.begin(Isolation.READ_COMMITTED);
    sql.insert("t", KeyRange.of(1), 10);
    assertThat(readChanges()).isEmpty();
    assertThat(getSlot().restart().lsn())
        .isLessThan(node.flush())
        .isLessThanOrEqualTo(before + 100);
    assertThat(getSlot().confirmedLsn()).isGreaterThan(before + 100);

    session.commit();
    long committed = node.flush();

    assertThat(readChanges()).hasSize(4);
    assertThat(getSlot().restart().lsn()).isGreaterThanOrEqualTo(committed);
  }

  @Test
  void largeTransactionGoesThroughASpillFileThatIsThenRemoved() {
    sql.insert("t", new KeyRange(1, 10_000), id -> -id);

    List<LogicalMessage> messages = readChanges();

    assertThat(node.hasReachedInjectionPoint("decoder-spills")).isTrue();
    assertThat(
            messages.stream()
                .filter(LogicalMessage.RowChange.class::isInstance)
                .map(row ->
                    Long.parseLong(((LogicalMessage.RowChange) row).newRow().toValues().get(1))))
        .isEqualTo(LongStream.rangeClosed(1, 10_000).map(id -> -id).boxed().toList());
    assertThat(node.engine().disk().list("pg_replspill")).isEmpty();
  }

  @Test
  void corruptedSlotFileIsRejectedWithItsName() {
    Disk disk = node.engine().disk();
    byte[] file = disk.readAll("pg_replslot/test");
    file[3] ^= 1;
    disk.replace("pg_replslot/test", file);

    assertThatThrownBy(() -> node.engine().slots().restore("node"))
        .isInstanceOf(InputException.class)
        .hasMessage("node/pg_replslot/test has a wrong CRC");
  }
}
