package walsim.postgres;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import walsim.engine.error.SqlState;

/** Seeded clients that run transactions on a primary until it stops. */
final class FailoverLoad {
  /** Each transaction inserts its xid into {@code ledger}. {@code visits} has no key. */
  static final String SCHEMA =
      """
      create table ledger (xid bigint primary key, client int);
      create table accounts (id int primary key, balance numeric(12, 2), writer text);
      create table documents (id int primary key, body text, revision int, writer text);
      create table "Visits; $$" (client int, note text);
      create table tickets (id serial primary key, writer text);
      create table transfers (name text primary key);
      create table customers (id int primary key, name text unique);
      create sequence order_ids;
      create table orders (
        id int primary key default nextval('order_ids'),
        customer bigint references customers on delete cascade) partition by range (id);
      create table all_orders partition of orders default;
      insert into customers values (1, 'a'), (2, 'b'), (3, 'c');
      insert into orders values (-2, 2), (-3, 3);
      create table expired as select generate_series(1, 500) id;
      create function make_body(seed int) returns text language sql
        as 'select string_agg(md5(seed || ''-'' || part), '''') from generate_series(1, 150) part';
      insert into accounts select generate_series(0, 299), 0, 'old';
      insert into documents select id, make_body(id), 0, 'old' from generate_series(0, 59) id;
      """;

  private static final int CLIENT_COUNT = 3;

  /** A client may or may not read the FATAL of a stopping server before its connection is reset. */
  private static final Set<String> SHUTDOWN_STATES =
      Set.of(SqlState.CONNECTION_FAILURE.code(), SqlState.ADMIN_SHUTDOWN.code());

  private final Set<Long> acknowledgedXids = ConcurrentHashMap.newKeySet();
  private final List<CompletableFuture<Void>> clients = new ArrayList<>();

  FailoverLoad(PostgresProcess primary, long seed) {
    for (int i = 0; i < CLIENT_COUNT; i++) {
      int client = i;
      var connection = new SimpleQueryConnection(primary, "client " + client);
      clients.add(
          CompletableFuture.runAsync(
              () -> runClient(connection, client, new Random(seed * CLIENT_COUNT + client)),
              task -> Thread.ofPlatform().daemon().start(task)));
    }
  }

  /** Waits until {@code count} more commits have been acknowledged. */
  void awaitCommits(int count) {
    int target = acknowledgedXids.size() + count;
    Poll.waitUntil(() ->
        acknowledgedXids.size() >= target || clients.stream().anyMatch(CompletableFuture::isDone));
  }

  /** After the primary has stopped: returns the xids whose COMMIT a client saw succeed. */
  Set<Long> awaitAcknowledgedXids() {
    clients.forEach(CompletableFuture::join);
    return acknowledgedXids;
  }

  private void runClient(SimpleQueryConnection connection, int client, Random random) {
    try (connection) {
      while (true) {
        connection.execute("begin");
        String xid =
            connection.queryValue(
                "insert into ledger values (txid_current(), " + client + ") returning xid");
        for (int count = random.nextInt(4); count > 0; count--) {
          connection.execute("savepoint step");
          connection.execute(chooseStatement(client, random));
          connection.execute(random.nextInt(6) == 0 ? "rollback to step" : "release step");
        }
        if (random.nextInt(8) == 0) {
          connection.execute("rollback");
        } else {
          connection.execute("commit");
          acknowledgedXids.add(Long.parseLong(xid));
        }
      }
    } catch (StepFailure failure) {
      if (!SHUTDOWN_STATES.contains(failure.failure().state())) {
        throw failure;
      }
    }
  }

  /** Clients change disjoint rows, so they never wait for each other. */
  private static String chooseStatement(int client, Random random) {
    int account = random.nextInt(100) * CLIENT_COUNT + client;
    int document = random.nextInt(20) * CLIENT_COUNT + client;
    return switch (random.nextInt(9)) {
      case 0, 1 -> "update accounts set balance = balance + 1.5 where id = " + account;
      case 2 -> "delete from accounts where id = " + account;
      case 3 ->
          "insert into accounts values (%d, 7, 'old') on conflict do nothing".formatted(account);
      case 4 -> "update documents set revision = revision + 1 where id = " + document;
      case 5 ->
          "update documents set body = make_body(%d) where id = %d"
              .formatted(random.nextInt(), document);
      case 6 ->
          "insert into \"Visits; $$\" values (%d, E'it''s $$ \\\\q\\n%d')"
              .formatted(client, random.nextInt(3));
      case 7 ->
          "delete from \"Visits; $$\" where ctid = (select min(ctid) from \"Visits; $$\" where client = %d)"
              .formatted(client);
      default -> "insert into tickets (writer) values ('old')";
    };
  }
}
