package walsim.sql.system;

import static walsim.sql.system.ActivityViews.OWNER_OID;
import static walsim.sql.system.SystemObjectFactory.createView;

import java.util.List;
import walsim.engine.catalog.CatalogSnapshot;
import walsim.engine.catalog.Column;
import walsim.engine.catalog.Publication;
import walsim.engine.catalog.Subscription;
import walsim.engine.catalog.Table;
import walsim.sql.executor.StatementContext;
import walsim.sql.executor.VirtualTable;
import walsim.sql.system.SystemObjectFactory.Row;

/** The catalogs and views of publications and subscriptions. */
final class LogicalViews {
  private LogicalViews() {}

  static List<VirtualTable> listTables() {
    return List.of(
        createView(
            "pg_publication",
            "oid oid, pubname name, pubowner oid, puballtables bool",
            context ->
                getCatalog(context)
                    .streamEntries(Publication.class)
                    .map(each -> Row.of(each.oid(), each.name(), OWNER_OID, each.allTables()))
                    .toList()),
        createView(
            "pg_publication_tables",
            "pubname name, schemaname name, tablename name, attnames name[], rowfilter text",
            context -> listPublishedTables(getCatalog(context))),
        createView(
            "pg_subscription",
            """
            oid oid, subdbid oid, subskiplsn pg_lsn, subname name, subowner oid, subenabled bool,
            subbinary bool, substream bool, subtwophasestate char, subdisableonerr bool,
            subconninfo text, subslotname name, subsynccommit text, subpublications text[],
            subfailover bool
            """,
            context ->
                getCatalog(context)
                    .streamEntries(Subscription.class)
                    .map(LogicalViews::describeSubscription)
                    .toList()),
        createView(
            "pg_subscription_rel",
            "srsubid oid, srrelid oid, srsubstate char, srsublsn pg_lsn",
            context ->
                getCatalog(context)
                    .streamEntries(Subscription.Member.class)
                    .map(member ->
                        Row.of(
                            member.subscription(),
                            member.table(),
                            member.state().code(),
                            SystemObjectFactory.toNullableLsn(member.lsn())))
                    .toList()));
  }

  private static CatalogSnapshot getCatalog(StatementContext context) {
    return context.transaction().getCatalogSnapshot();
  }

  private static List<Row> listPublishedTables(CatalogSnapshot catalog) {
    return catalog
        .streamEntries(Publication.class)
        .flatMap(publication ->
            catalog.listPublishedTables(publication).stream()
                .map(table ->
                    Row.of(
                        publication.name(),
                        "public",
                        table.name(),
                        table.columns().stream().map(Column::name).toList(),
                        null)))
        .toList();
  }

  private static Row describeSubscription(Subscription subscription) {
    return Row.of(
        subscription.oid(),
        Table.DATABASE,
        0,
        subscription.name(),
        OWNER_OID,
        subscription.enabled(),
        false,
        false,
        subscription.twoPhase().code(),
        false,
        subscription.publisher(),
        subscription.name(),
        "off",
        subscription.publications(),
        subscription.failover());
  }
}
