package walsim.bench;

import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import walsim.postgres.PostgresClient;
import walsim.postgres.PostgresProcess;
import walsim.wal.FileIo;

/** Decodes a slot's backlog into pgoutput messages, timed inside each running server. */
record DecodeBenchmark(DecodeLoad load) implements Benchmark {
  private static final Pattern TIMED = Pattern.compile("(\\d+)\\s+Time: ([\\d.]+) ms");

  /** One for each table, and a few more where PostgreSQL's caches are invalidated. */
  private static final int MAX_RELATION_MESSAGES = 20;

  @Override
  public String label() {
    return "decode-" + load.name().toLowerCase(Locale.ROOT);
  }

  @Override
  public BenchmarkPair prepare(BenchmarkFixtures inputs) {
    PostgresProcess server = inputs.getSandbox().initdb(label());
    Map.of(
            "wal_level",
            "logical",
            "fsync",
            "off",
            "synchronous_commit",
            "off",
            "autovacuum",
            "off",
            "work_mem",
            "1GB",
            "max_wal_size",
            "100GB",
            "checkpoint_timeout",
            "1d")
        .forEach(server::setParameter);
    var client = new PostgresClient(inputs.getSandbox(), server.start());
    client.runSql(
        """
        create table accounts (id bigint primary key, value bigint);
        create table history (id bigint primary key, value bigint);
        insert into accounts select g, 0 from generate_series(0, %s) g;
        create publication pb for all tables;
        select from pg_create_logical_replication_slot('test', 'pgoutput');
        set enable_seqscan = off;
        set jit = off;
        %s
        checkpoint;
        """
            .formatted(DecodeLoad.ACCOUNTS - 1, load.buildSql()));
    Path scratch = inputs.getSandbox().directory().resolve(label() + "-walsim");
    return new BenchmarkPair(
        String.format(Locale.ROOT, "%,d changes", load.countChanges()),
        () -> timeWalsim(scratch),
        "pgoutput",
        () -> timePostgres(client));
  }

  private double timeWalsim(Path scratch) {
    String[] words = ProcessTimer.runInNewJvm(DecodeProcess.class, load, scratch).split(" ", -1);
    FileIo.deleteTree(scratch);
    requireMessageCount(words[1]);
    return Double.parseDouble(words[0]);
  }

  private double timePostgres(PostgresClient client) {
    Matcher timed =
        TIMED.matcher(
            client.runSql(
                """
                \\timing on
                select count(*) from pg_logical_slot_peek_binary_changes(
                  'test', null, null, 'proto_version', '3', 'publication_names', 'pb');
                """));
    if (!timed.find()) {
      throw new IllegalStateException("psql printed no time");
    }
    requireMessageCount(timed.group(1));
    return Double.parseDouble(timed.group(2)) / 1000;
  }

  private void requireMessageCount(String messages) {
    long more = Long.parseLong(messages) - load.countMessages();
    if (more < 0 || more > MAX_RELATION_MESSAGES) {
      throw new IllegalStateException(
          messages + " messages were decoded, and not " + load.countMessages());
    }
  }
}
