package walsim.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import walsim.logical.protocol.MessageReader;
import walsim.logical.protocol.MessageWriter;

/** Tests that walsim encodes messages byte for byte as pgoutput does. */
@NeedsPostgres
class PgOutputTest {
  @Test
  void pgoutputMessagesRoundTripToIdenticalBytes() {
    String output;
    try (var sandbox = new Sandbox(PostgresInstallation.getBinDirectory())) {
      PostgresProcess server =
          sandbox
              .initdb("source")
              .setParameter("wal_level", "logical")
              .setParameter("max_prepared_transactions", 2)
              .setParameter("fsync", "off");
      output =
          new PostgresClient(sandbox, server.start())
              .runSql(
                  """
                  create table t (id bigint primary key, value bigint);
                  create publication pb for table t;
                  select from pg_create_logical_replication_slot('test', 'pgoutput', false, true);
                  insert into t values (0, -9223372036854775808), (9223372036854775807, -1);
                  begin; update t set value = 5 where id = 0; prepare transaction 'a'; commit prepared 'a';
                  begin; delete from t where id = 0; prepare transaction 'b'; rollback prepared 'b';
                  alter table t add column note text; update t set id = 1, note = 'x' where id = 0;
                  alter table t replica identity full; update t set note = null; delete from t;
                  truncate t;
                  select encode(data, 'hex') from pg_logical_slot_get_binary_changes(
                    'test', null, null, 'proto_version', '3', 'publication_names', 'pb');
                  """);
    }
    List<byte[]> recording =
        output.lines().filter(line -> !line.isBlank()).map(HexFormat.of()::parseHex).toList();

    assertThat(recording.stream().map(bytes -> (char) bytes[0]))
        .contains('B', 'R', 'I', 'C', 'b', 'U', 'P', 'K', 'D', 'r', 'T');
    assertThat(recording)
        .allSatisfy(bytes -> {
          var writer = new MessageWriter();
          MessageReader.read(bytes).forEach(writer::write);
          assertThat(writer.getBuffer().toArray()).isEqualTo(bytes);
        });
  }
}
