package walsim.check.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import walsim.engine.ControlFile;
import walsim.engine.Isolation;
import walsim.engine.Session;
import walsim.engine.catalog.Table;
import walsim.engine.page.Page;
import walsim.engine.scan.Direction;
import walsim.engine.scan.KeyRange;
import walsim.primary.WriteStatements;
import walsim.standby.StandbyState;
import walsim.wal.ForkNumber;
import walsim.wal.Lsn;

/** Recovery from a backup, from a restartpoint and with stale state files. */
class RecoveryStartTest {
  private final TestNode primary =
      TestNode.startPrimary("walsim.max_keys_per_page=4", "shared_buffers=512kB");
  private final WriteStatements sql = primary.connect();

  @AfterEach
  void stopPrimary() {
    primary.close();
  }

  private MemoryDisk takeBackup() {
    primary.primary().checkpointer().createOnlineCheckpoint();
    return primary.disk.copy();
  }

  @Test
  void standbyStaysClosedUntilItsFilesAreConsistent() {
    MemoryDisk files = takeBackup();
    long ready = primary.flush();
    sql.createTable("t");
    long consistent = primary.flush();
    try (TestNode early = primary.startStandby(files.copy(), ready, consistent);
        TestNode late = primary.startStandby(files, consistent, consistent)) {
      assertThat(early.node.server().recovery().standby().state())
          .isEqualTo(StandbyState.SNAPSHOT_READY);
      assertThatThrownBy(early::listTables).hasMessage("the database system is starting up");
      assertThat(late.listTables()).hasSize(1);
    }
  }

  @Test
  void killedStandbyRestartsFromItsRestartpointAndMustReplayPastEveryStoredPage() {
    DatabaseModel model =
        new RandomStatementGenerator(primary, 1, DatabaseModel.EMPTY).run(60).getCommittedModel();
    long lastCheckpoint = ControlFile.read(takeBackup(), "primary").checkpointLsn();
    Table table = sql.createTable("t");
    sql.insert("t", new KeyRange(1, 500), 0);
    model =
        model
            .withTable("t", new TreeMap<>())
            .withChangedRows(
                "t", rows -> LongStream.rangeClosed(1, 500).forEach(id -> rows.put(id, 0L)));
    MemoryDisk files;
    try (TestNode standby = primary.startStandby(new MemoryDisk(), primary.flush(), Lsn.NONE)) {
      files = standby.disk.copyAfterCrash(MemoryDisk.Crash.KILL);
    }

    ControlFile control = ControlFile.read(files, "standby");
    assertThat(control.checkpointLsn()).isEqualTo(lastCheckpoint);
    byte[] index = files.readAll(table.getPrimaryKey().locator().getPath(ForkNumber.MAIN));
    assertThat(
            IntStream.range(0, index.length / Page.SIZE)
                .mapToLong(block ->
                    new Page(Arrays.copyOfRange(index, block * Page.SIZE, (block + 1) * Page.SIZE))
                        .lsn())
                .max()
                .orElseThrow())
        .isBetween(lastCheckpoint, control.minRecoveryLsn());
    try (TestNode restarted = primary.restartFrom(files, primary.flush())) {
      model.assertMatchesNode(restarted);
      BtreeValidator.validateIndexes(restarted);
    }
  }

  @Test
  void staleStateFileOfAFinishedTransactionIsDeleted() {
    sql.session().begin(Isolation.READ_COMMITTED);
    sql.prepare("p");
    String path = "pg_twophase/000003E8";
    byte[] state = takeBackup().readAll(path);
    assertThat(state).isNotEmpty();
    sql.finishPrepared("p", true);
    MemoryDisk files = takeBackup();
    files.replace(path, state);

    try (TestNode restarted = primary.restartFrom(files, primary.flush())) {
      assertThat(restarted.node.getPrimaryState().recovered()).isEmpty();
      assertThat(files.list("pg_twophase")).isEmpty();
    }
  }

  @Test
  void snapshotAfterPromotionSeesNoChildOfAPreparedTransactionThatCommitsLater() {
    sql.createTable("t");
    sql.session().begin(Isolation.READ_COMMITTED);
    for (int id = 0; id < 70; id++) {
      sql.session().defineSavepoint("s");
      sql.insert("t", KeyRange.of(id), 0);
    }
    sql.prepare("p");
    try (TestNode promoted = primary.startStandby(takeBackup(), primary.flush())) {
      promoted.promote();
      Session reader = promoted.connect().session();
      reader.begin(Isolation.REPEATABLE_READ);
      assertThat(reader.select("t", KeyRange.ALL, Direction.FORWARD)).isEmpty();
      promoted.connect().finishPrepared("p", true);
      assertThat(reader.select("t", KeyRange.ALL, Direction.FORWARD)).isEmpty();
      reader.commit();
      assertThat(reader.select("t", KeyRange.ALL, Direction.FORWARD)).hasSize(70);
    }
  }
}
