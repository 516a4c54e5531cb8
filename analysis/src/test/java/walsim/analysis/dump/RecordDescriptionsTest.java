package walsim.analysis.dump;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.ZoneOffset;
import org.junit.jupiter.api.Test;
import walsim.analysis.names.NameHistory;
import walsim.wal.ByteTextBuilder;
import walsim.wal.PostgresVersion;
import walsim.wal.WalRecord;
import walsim.wal.record.Invalidation;

class RecordDescriptionsTest {
  /** As in standby_desc_invalidations of PostgreSQL 18. */
  @Test
  void invalidationMinus6IsRelsyncWithItsRelation() {
    byte[] bytes = new Invalidation(-6, 5, 16384).toRecord().encode();
    var text = new ByteTextBuilder();

    RecordDescriptions.describeRecord(
        new WalRecord(PostgresVersion.V18).decode(bytes, 0, 0, 0),
        new ValueFormatter(new NameHistory(), ZoneOffset.UTC),
        text);

    assertThat(text).hasToString("; inval msgs: relsync 16384");
  }
}
