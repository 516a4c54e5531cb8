package walsim.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import walsim.support.InProcessWalsim;
import walsim.support.JsonDocument;

/**
 * Compares the report of {@code replay} with values that the clients of a real primary observed.
 */
@NeedsPostgres
class ReplayReportTest {
  @Test
  void reportsTheTransactionThatDelayedHotStandbyAndTheLongestLock() {
    var truth = new HashMap<String, String>();
    PostgresRecording recording =
        PostgresRecording.record(
            PostgresWorkload.SANDBOX,
            "answers",
            Map.of(),
            client ->
                truth.put(
                    "xid",
                    client.runSql(
                        "create table t (n int); create table u (n int); begin;"
                            + "savepoint s; insert into t values (1);".repeat(70)
                            + "prepare transaction 'deep'; select transaction from pg_prepared_xacts")),
            client ->
                truth.put(
                    "relation",
                    client.runSql(
                        """
                        checkpoint;
                        commit prepared 'deep';
                        checkpoint;
                        begin; lock table u; prepare transaction 'slow';
                        insert into t values (2);
                        do $$ begin perform pg_sleep(0.3); end $$;
                        commit prepared 'slow';
                        truncate t;
                        select 'u'::regclass::oid
                        """)));

    JsonDocument report =
        InProcessWalsim.runForJson(
            "replay", recording.wal().directory(), "--base", recording.base().dataDirectory());

    JsonDocument held = report.getObject("heldBack");
    assertThat(held.getString("reason")).isEqualTo("subtransactions");
    assertThat(held.getLongs("among")).contains(Long.valueOf(truth.get("xid")));
    assertThat(report.getLsn("opensAt")).isGreaterThan(held.getLsn("since"));
    JsonDocument lock = report.getObject("longestLock");
    assertThat(lock.getString("relation")).isEqualTo(truth.get("relation"));
    assertThat(lock.getLong("atLeastMillis")).isBetween(300L, lock.getLong("atMostMillis"));
  }
}
