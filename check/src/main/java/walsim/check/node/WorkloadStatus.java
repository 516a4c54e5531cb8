package walsim.check.node;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.check.CommittedDataReader;
import walsim.engine.Engine;
import walsim.engine.catalog.CatalogSnapshot;
import walsim.engine.catalog.Subscription;
import walsim.engine.catalog.Table;
import walsim.server.status.PreparedStatus;

/**
 * The workload and the commit audit of a node whose recovery has ended.
 *
 * @param transactions the number of transactions that the clients have run since then
 * @param acknowledgedCommits the commits that were acknowledged before the end of recovery
 * @param recovered the prepared transactions that recovery restored
 * @param subscription null unless the node has subscribed to a publisher
 * @param tables null until the workload has created all of its tables
 */
public record WorkloadStatus(
    long transactions,
    long acknowledgedCommits,
    long lostCommits,
    long lostPrepares,
    List<PreparedStatus> recovered,
    @JsonInclude(NON_NULL) @Nullable SubscriptionStatus subscription,
    @JsonInclude(NON_NULL) @Nullable List<TableStatus> tables) {
  static WorkloadStatus of(WorkloadNode node, boolean running) {
    WorkloadNode.PrimaryState state = requireNonNull(node.getPrimaryState());
    Engine engine = node.server().engine();
    // Read before the catalog, so that the catalog has all tables if this is true.
    boolean isSetUp = state.clients().isSetUp();
    CatalogSnapshot catalog = CommittedDataReader.readCatalog(engine);
    SubscriptionStatus subscriptionStatus = null;
    var tables = new ArrayList<TableStatus>();
    for (Subscription subscription : catalog.streamEntries(Subscription.class).toList()) {
      subscriptionStatus = SubscriptionStatus.of(node, subscription);
      for (Subscription.Member member : catalog.listMembers(subscription)) {
        Table table = catalog.findTable(member.table()).orElseThrow();
        tables.add(
            TableStatus.of(engine, table, TableStatus.SyncState.of(member.state()), running));
      }
    }
    engine
        .catalog()
        .findReservedPublication()
        .flatMap(catalog::findPublication)
        .ifPresent(publication ->
            catalog
                .listPublishedTables(publication)
                .forEach(table -> tables.add(TableStatus.of(engine, table, null, running))));
    return new WorkloadStatus(
        state.clients().getTransactionCount(),
        state.audit().acknowledgedCommits(),
        state.audit().lostCommits(),
        state.audit().lostPrepares(),
        PreparedStatus.listOf(state.recovered()),
        subscriptionStatus,
        isSetUp ? tables : null);
  }
}
