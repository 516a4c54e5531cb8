package walsim.sql.executor;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import walsim.engine.Session;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;

/** The portals of one session, which include its cursors. The unnamed portal has the name "". */
final class Portals {
  private static final int MAX_PORTAL_COUNT = 10_000;
  private static final int MAX_SAVEPOINT_COUNT = 100_000;
  private static final int MAX_RETAINED_MEGABYTES = 256;

  private final Session session;
  private final Map<String, Portal> portalsByName = new HashMap<>();

  /** The open savepoints, from the outermost. */
  private final List<String> savepoints = new ArrayList<>();

  Portals(Session session) {
    this.session = session;
  }

  void requireUnusedName(String name) {
    if (portalsByName.containsKey(name)) {
      throw new SqlException(SqlState.DUPLICATE_CURSOR, "cursor \"" + name + "\" already exists");
    }
    if (portalsByName.size() >= MAX_PORTAL_COUNT) {
      throw new SqlException(
          SqlState.PROGRAM_LIMIT_EXCEEDED,
          "a session may have at most " + MAX_PORTAL_COUNT + " open cursors and portals");
    }
    checkMemoryLimit();
  }

  /** Precedes the creation of a portal and each fetch. A single portal has its own limits. */
  void checkMemoryLimit() {
    if (portalsByName.size() < 2) {
      return;
    }
    long byteCount = 0;
    for (Portal portal : portalsByName.values()) {
      byteCount += portal.getRetainedBytes();
    }
    if (byteCount > (long) MAX_RETAINED_MEGABYTES << 20) {
      throw new SqlException(
          SqlState.PROGRAM_LIMIT_EXCEEDED,
          "the open cursors and portals of a session may retain at most "
              + MAX_RETAINED_MEGABYTES
              + " MB");
    }
  }

  void addPortal(String name, Portal portal) {
    portal.savepointDepth = savepoints.size();
    portalsByName.put(name, portal);
  }

  @Nullable Portal findPortal(String name) {
    return portalsByName.get(name);
  }

  /** {@code noun} is "cursor" or "portal". */
  Portal getPortal(String name, String noun) {
    Portal portal = portalsByName.get(name);
    if (portal == null) {
      throw new SqlException(
          SqlState.INVALID_CURSOR_NAME, noun + " \"" + name + "\" does not exist");
    }
    return portal;
  }

  /** Closes the portal, if it exists. The caller does not hold the session lock. */
  void closePortal(String name) {
    Portal portal = portalsByName.remove(name);
    if (portal != null && portal.usesSession() && !session.hasFailed()) {
      session.execute(_ -> portal.closeScans());
    } else if (portal != null) {
      portal.discardRows();
    }
  }

  /** CLOSE. {@code name} is null for all. Session lock held. */
  void closeCursors(@Nullable String name) {
    if (name == null) {
      portalsByName.values().forEach(Portal::closeScans);
      portalsByName.clear();
    } else {
      getPortal(name, "cursor").closeScans();
      portalsByName.remove(name);
    }
  }

  void checkSavepointLimit() {
    if (savepoints.size() >= MAX_SAVEPOINT_COUNT) {
      throw new SqlException(
          SqlState.PROGRAM_LIMIT_EXCEEDED,
          "a transaction may have at most " + MAX_SAVEPOINT_COUNT + " open savepoints");
    }
  }

  void defineSavepoint(String name) {
    savepoints.add(name);
  }

  void releaseSavepoint(String name) {
    int depth = savepoints.lastIndexOf(name);
    savepoints.subList(depth, savepoints.size()).clear();
    for (Portal portal : portalsByName.values()) {
      portal.savepointDepth = Math.min(portal.savepointDepth, depth);
    }
  }

  void rollbackToSavepoint(String name) {
    int depth = savepoints.lastIndexOf(name) + 1;
    savepoints.subList(depth, savepoints.size()).clear();
    discardFrom(depth);
  }

  void endTransaction() {
    savepoints.clear();
    discardFrom(0);
  }

  private void discardFrom(int depth) {
    for (Iterator<Portal> portals = portalsByName.values().iterator(); portals.hasNext(); ) {
      Portal portal = portals.next();
      if (portal.savepointDepth >= depth) {
        portal.discardRows();
        portals.remove();
      }
    }
  }
}
