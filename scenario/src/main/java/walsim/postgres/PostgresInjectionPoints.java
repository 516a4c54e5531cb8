package walsim.postgres;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import walsim.engine.runtime.InjectionPoint;
import walsim.scenario.Action;

/** Executes {@code hold} and {@code release} with PostgreSQL's extension injection_points. */
public final class PostgresInjectionPoints {
  /** A point of PostgreSQL, and the oldest major version that is known to have it. */
  public record RealPoint(String name, int minVersion) {}

  private static final Map<InjectionPoint, RealPoint> REAL_POINTS =
      Map.of(
          InjectionPoint.COMMIT_BEFORE_CLOG_UPDATE, new RealPoint("commit-before-clog-update", 19),
          InjectionPoint.CHECKPOINT_BEFORE_OLD_WAL_REMOVAL,
              new RealPoint("checkpoint-before-old-wal-removal", 18),
          InjectionPoint.BTREE_SPLIT_INCOMPLETE,
              new RealPoint("nbtree-leave-leaf-split-incomplete", 19),
          InjectionPoint.BTREE_SPLIT_LEFT_INCOMPLETE,
              new RealPoint("nbtree-finish-incomplete-split", 19),
          InjectionPoint.BTREE_PAGE_HALF_DEAD, new RealPoint("nbtree-leave-page-half-dead", 19));

  private record Attachment(PostgresNode node, String pointName) {}

  private final Map<String, Attachment> attachmentsByActor = new ConcurrentHashMap<>();

  /** Returns the equivalent of {@code point}, or null if PostgreSQL has none. */
  public static @Nullable RealPoint findRealPoint(InjectionPoint point) {
    return REAL_POINTS.get(point);
  }

  /** Makes the backend of {@code session}, and no other, wait at the point. */
  void holdSession(Action.SetBreakpoint hold, ClientSession session, PostgresNode node) {
    String name = registerAttachment(hold, node);
    DriverSql attachSql =
        isLocalToSession(hold) ? DriverSql.ATTACH_LOCAL_POINT : DriverSql.ATTACH_POINT;
    session.connect().execute(attachSql.format(name));
  }

  /** Whether only a session's own backend must wait at the point. */
  public static boolean isLocalToSession(Action.SetBreakpoint hold) {
    // A real backend leaves its CHECKPOINT to the checkpointer, and waits for it.
    return !hold.actor().contains("/")
        && hold.point() != InjectionPoint.CHECKPOINT_BEFORE_OLD_WAL_REMOVAL;
  }

  /** Makes every process of {@code node} wait at the point. */
  void holdProcess(Action.SetBreakpoint hold, PostgresNode node) {
    node.queryValue(DriverSql.ATTACH_POINT.format(registerAttachment(hold, node)));
  }

  private String registerAttachment(Action.SetBreakpoint hold, PostgresNode node) {
    String name = requireNonNull(findRealPoint(hold.point())).name();
    attachmentsByActor.put(hold.actor(), new Attachment(node, name));
    return name;
  }

  /** Detaches the point first, so that the process does not wait there again. */
  void releaseActor(String actor) {
    Attachment attachment = attachmentsByActor.remove(actor);
    if (attachment != null) {
      attachment.node.tryQuery(DriverSql.DETACH_POINT.format(attachment.pointName));
      attachment.node.tryQuery(DriverSql.WAKE_UP_POINT.format(attachment.pointName));
    }
  }
}
