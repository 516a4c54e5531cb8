package walsim.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import walsim.analysis.replay.RecordedCluster;
import walsim.analysis.replay.WalOpener;
import walsim.cluster.catalog.CatalogObjectNames;
import walsim.cluster.catalog.ClusterCatalog;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;
import walsim.engine.type.TextFormat;
import walsim.wal.range.RecoveryTarget;
import walsim.wal.segment.SegmentFiles;

@NeedsPostgres
class CatalogObjectNamesTest {
  @Test
  void nameOfEveryObjectMatchesTheServer() {
    try (var sandbox = new Sandbox(PostgresInstallation.getSelectedBinDirectory())) {
      PostgresProcess server =
          sandbox
              .initdb("primary", "--wal-segsize=1")
              .setParameter("fsync", "off")
              .setParameter("wal_keep_size", "1GB")
              .start();
      var client = new PostgresClient(sandbox, server);
      Path base = client.takeBackupByCopy("base").dataDirectory();
      String rows =
          client.runSql(
              """
              create schema "Other schema";
              create role "A role";
              create table public.pg_class ();
              create table "order" ();
              create table "Other schema"."order" ();
              create function "Other schema".now() returns int return 1;
              create text search configuration public.english (copy = english);
              select format('create table public.%I ()', word)
              from unnest(array['json', 'json_array', 'json_arrayagg', 'json_exists', 'json_objectagg', 'json_query', 'json_scalar',
                'json_serialize', 'json_table', 'json_value', 'merge_action', 'system_user']) word \\gexec
              checkpoint;
              select 'regclass', oid, oid::regclass from pg_catalog.pg_class;
              select 'regclass', 1, 1::regclass;
              select 'regtype', oid, oid::regtype from pg_type;
              select 'regproc', oid, oid::regproc from pg_proc;
              select 'regnamespace', oid, oid::regnamespace from pg_namespace;
              select 'regrole', oid, oid::regrole from pg_authid;
              select 'regconfig', oid, oid::regconfig from pg_ts_config;
              select 'regdictionary', oid, oid::regdictionary from pg_ts_dict;
              """);
      server.stop();
      var wal = WalOpener.open(List.of(server.dataDirectory()), SegmentFiles.LATEST_TIMELINE);
      try (RecordedCluster cluster = RecordedCluster.open(wal, base)) {
        cluster.replay(RecoveryTarget.END_OF_WAL);
        ClusterCatalog catalog = cluster.catalog();
        TextFormat format =
            CatalogObjectNames.createTextFormat(
                catalog.open(catalog.findDatabase("postgres").orElseThrow()),
                ZoneOffset.UTC,
                List.of("pg_catalog", "public"));
        var differences = new ArrayList<String>();
        rows.lines()
            .map(line -> line.split("\\|", -1))
            .forEach(row ->
                TypeComparison.addDifference(
                    row[0],
                    row[1],
                    row[2],
                    DataTypes.findBuiltIn(row[0])
                        .formatText(Datum.ofLong(Long.parseLong(row[1]), 4), format),
                    differences));
        assertThat(rows.lines()).hasSizeGreaterThan(4000);
        assertThat(differences).isEmpty();
      }
    }
  }
}
