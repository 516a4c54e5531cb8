package walsim.sql.executor;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import java.util.function.BiFunction;
import walsim.engine.Session;
import walsim.engine.Transaction;
import walsim.engine.catalog.CatalogSnapshot;
import walsim.engine.error.ServerMessage;
import walsim.logical.publish.PublicationCommands;
import walsim.logical.subscribe.SubscriptionCommands;
import walsim.sql.Sql;

/** Executes the publication and subscription statements of one session. */
final class ReplicationExecutor {
  private final NodeServices node;
  private final Session session;
  private final StatementListener listener;
  private volatile boolean inSubscriptionCommand;

  ReplicationExecutor(NodeServices node, Session session, StatementListener listener) {
    this.node = node;
    this.session = session;
    this.listener = listener;
  }

  boolean isInSubscriptionCommand() {
    return inSubscriptionCommand;
  }

  void executePublicationCommand(Sql.PublicationCommand command) {
    session.engine().catalog().requireUnreservedPublication(command.name());
    if (command instanceof Sql.DropPublication drop
        && drop.ifExists()
        && skipIfMissing("publication", drop.name(), CatalogSnapshot::findPublication)) {
      return;
    }
    PublicationCommands.MembershipChange tableChanges =
        session.runQuery(transaction ->
            applyPublicationCommand(
                new PublicationCommands(requireNonNull(node.getPrimary()), transaction), command));
    listener.afterPublicationCommand(command, tableChanges);
  }

  /** Returns true, after PostgreSQL's notice, if the object of a DROP IF EXISTS is missing. */
  private boolean skipIfMissing(
      String kind, String name, BiFunction<CatalogSnapshot, String, Optional<?>> lookup) {
    boolean isMissing =
        lookup.apply(session.runQuery(Transaction::getCatalogSnapshot), name).isEmpty();
    if (isMissing) {
      session
          .backend()
          .sendNotice(ServerMessage.ofNotice(kind + " \"" + name + "\" does not exist, skipping"));
    }
    return isMissing;
  }

  private static PublicationCommands.MembershipChange applyPublicationCommand(
      PublicationCommands publications, Sql.PublicationCommand command) {
    return switch (command) {
      case Sql.CreatePublication create ->
          publications.create(create.name(), create.allTables(), create.tables());
      case Sql.AlterPublication alter ->
          switch (alter.operation()) {
            case ADD -> publications.addTables(alter.name(), alter.tables());
            case DROP -> publications.removeTables(alter.name(), alter.tables());
            case SET -> publications.setTables(alter.name(), alter.tables());
          };
      case Sql.DropPublication drop -> publications.drop(drop.name());
    };
  }

  /** Fails inside a transaction block, with {@code commandName} in the message. */
  void executeSubscriptionCommand(String commandName, Sql.SubscriptionCommand command) {
    if (command instanceof Sql.DropSubscription drop
        && drop.ifExists()
        && skipIfMissing("subscription", drop.name(), CatalogSnapshot::findSubscription)) {
      return;
    }
    listener.beforeSubscriptionCommand(command);
    session.runOutsideBlock(
        commandName,
        transaction -> {
          SubscriptionCommands subscriptions =
              node.getReplicationLauncher().createCommands(transaction);
          inSubscriptionCommand = true;
          try {
            applySubscriptionCommand(subscriptions, command);
          } finally {
            inSubscriptionCommand = false;
          }
          return true;
        });
  }

  private static void applySubscriptionCommand(
      SubscriptionCommands subscriptions, Sql.SubscriptionCommand command) {
    switch (command) {
      case Sql.CreateSubscription create -> subscriptions.create(create.options());
      case Sql.RefreshSubscription refresh ->
          subscriptions.refresh(refresh.name(), refresh.copyData());
      case Sql.EnableSubscription enable ->
          subscriptions.setEnabled(enable.name(), enable.enabled());
      case Sql.SetSubscriptionConnection alter ->
          subscriptions.setPublisher(alter.name(), alter.publisher());
      case Sql.SetSubscriptionFailover alter ->
          subscriptions.setFailover(alter.name(), alter.failover());
      case Sql.DropSubscription drop -> subscriptions.drop(drop.name());
    }
  }
}
