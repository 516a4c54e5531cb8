package walsim.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import walsim.commands.InputErrorAssertions;
import walsim.engine.page.Page;
import walsim.engine.page.PageChecksum;
import walsim.support.InProcessWalsim;
import walsim.support.JsonDocument;
import walsim.support.WalsimLauncher;
import walsim.wal.Lsn;

/** Replays each version's stored WAL. The oracle is what real servers did when it was recorded. */
class RecordingsTest {
  @TempDir Path pages;

  @ParameterizedTest
  @ValueSource(ints = {14, 15, 16, 17, 18, 19})
  void leavesThePagesLocksAndPreparedTransactionOfARealStandby(int version) {
    var fixture = new RecordedWalFixture(version);

    JsonDocument report =
        InProcessWalsim.runForJson(
            "replay",
            fixture.getWalDirectory(),
            "--base",
            fixture.getBaseDirectory(),
            "--write-pages",
            pages);

    assertThat(fixture.computeDigests(pages))
        .hasSizeGreaterThan(50)
        .isEqualTo(fixture.readStandbyDigests());
    assertThat(report.fields()).containsEntry("version", version).containsEntry("timeline", 2);
    assertThat(report.getObject("skipped").fields()).hasSize(5);
    assertThat(report.getObject("pages").getLong("relationsLeftOut")).isEqualTo(5);
    assertThat(report.getObjects("prepared"))
        .extracting(each -> each.getString("xid") + " " + each.getString("gid"))
        .containsExactly(fixture.getProperty("preparedXid") + " in doubt");
    assertThat(report.getObjects("locks"))
        .extracting(each -> each.getString("relation"))
        .containsExactly(fixture.getProperty("lockedRelation"));
    assertThat(report.getObjects("pauses"))
        .extracting(each ->
            each.getString("setting") + " " + each.getString("from") + " " + each.getString("to"))
        .containsExactly("max_connections 100 120");
  }

  @Test
  void digestsExposeOneRecordThatWasNotApplied() {
    var fixture = new RecordedWalFixture(18);
    List<JsonDocument> changes = dumpRecords(fixture, "--rmgr=heap2");
    String last = changes.getLast().getString("lsn");

    InProcessWalsim.runForJson(
        "replay",
        fixture.getWalDirectory(),
        "--base",
        fixture.getBaseDirectory(),
        "--write-pages",
        pages,
        "--until",
        last);

    assertThat(fixture.computeDigests(pages)).isNotEqualTo(fixture.readStandbyDigests());
  }

  @Test
  void checksumsArePostgresqlsOwn() throws IOException {
    byte[] recording =
        Files.readAllBytes(new RecordedWalFixture(18).getBaseDirectory().resolve("global/1262"));
    var page = new Page();
    System.arraycopy(recording, 0, page.bytes(), 0, Page.SIZE);

    PageChecksum.storeChecksum(page, 1);
    assertThat(page.bytes()).isNotEqualTo(recording);
    PageChecksum.storeChecksum(page, 0);
    assertThat(page.bytes()).isEqualTo(recording);
  }

  @Test
  void earlierTimelineEndsBeforeThePromotion() {
    var fixture = new RecordedWalFixture(17);

    JsonDocument report =
        InProcessWalsim.runForJson("replay", fixture.getWalDirectory(), "--timeline=1");

    assertThat(report.getLong("timeline")).isEqualTo(1);
    assertThat(report.getObject("records").has("XLOG/END_OF_RECOVERY")).isFalse();
    assertThat(report.getObjects("prepared")).isEmpty();
  }

  @Test
  void failoverBeforeAPrepareAbortsItsTransactionAndLosesTheLaterCommits() {
    var fixture = new RecordedWalFixture(16);
    String xid = fixture.getProperty("preparedXid");
    String prepare =
        dumpRecords(fixture, "--rmgr=Transaction", "--xid", xid).get(0).getString("lsn");
    List<Long> commits =
        dumpRecords(fixture, "--start", prepare).stream()
            .filter(record -> record.getString("type").equals("COMMIT"))
            .map(record -> record.getLong("xid"))
            .toList();

    JsonDocument report =
        InProcessWalsim.runForJson(
            "replay",
            fixture.getWalDirectory(),
            "--base",
            fixture.getBaseDirectory(),
            "--until",
            prepare,
            "--promote");

    assertThat(report.getObjects("prepared")).isEmpty();
    assertThat(report.getObjects("locks")).isEmpty();
    assertThat(report.getObject("failover").getLongs("aborted")).containsExactly(Long.valueOf(xid));
    assertThat(report.getObject("failover").getLongs("lostXids")).isNotEmpty().isEqualTo(commits);
  }

  @Test
  void outcomeOfATransactionOlderThanTheWalIsUnknownWithoutABase() {
    var fixture = new RecordedWalFixture(14);
    String xid = fixture.getProperty("preparedXid");
    long prepare = dumpRecords(fixture, "--rmgr=Transaction", "--xid", xid).get(0).getLsn("lsn");

    JsonDocument failover =
        InProcessWalsim.runForJson(
                "replay", fixture.getWalDirectory(), "--from", Lsn.format(prepare + 8), "--promote")
            .getObject("failover");

    assertThat(failover.getLongs("unknown")).containsExactly(Long.valueOf(xid));
    assertThat(failover.getLongs("aborted")).isEmpty();
  }

  @Test
  void baseOfAnotherClusterIsRefused() {
    InputErrorAssertions.assertInputError(
            pages,
            "replay",
            new RecordedWalFixture(17).getWalDirectory(),
            "--base",
            new RecordedWalFixture(16).getBaseDirectory())
        .contains("16");
  }

  @Test
  void dumpOptionsSelectFromTheWholeListing() {
    var fixture = new RecordedWalFixture(15);
    List<JsonDocument> all = dumpRecords(fixture);
    String relation = "1663/5/" + fixture.getProperty("lockedRelation");

    assertThat(dumpRecords(fixture, "-s", all.get(100).getString("lsn"), "-n", 7))
        .isEqualTo(all.subList(100, 107));
    assertThat(dumpRecords(fixture, "-e", all.get(50).getString("lsn")))
        .isEqualTo(all.subList(0, 50));
    assertThat(dumpRecords(fixture, "-r", "gin", "-r", "BRIN"))
        .isNotEmpty()
        .isEqualTo(
            all.stream().filter(each -> each.getString("rmgr").matches("Gin|BRIN")).toList());
    assertThat(dumpRecords(fixture, "-R", relation))
        .isNotEmpty()
        .isEqualTo(
            all.stream()
                .filter(each ->
                    each.getString("blocks").contains(fixture.getProperty("lockedRelation") + ","))
                .toList());
  }

  private static List<JsonDocument> dumpRecords(RecordedWalFixture fixture, Object... options) {
    return InProcessWalsim.run(
            Stream.concat(
                    Stream.of("dump", fixture.getWalDirectory(), "--json"), Stream.of(options))
                .toArray())
        .assertSuccess()
        .out()
        .lines()
        .map(WalsimLauncher::parse)
        .toList();
  }
}
