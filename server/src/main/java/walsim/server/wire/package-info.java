/**
 * PostgreSQL's frontend/backend protocol: sockets, authentication, and the simple, extended and
 * COPY message flows. It runs on the JVM's own threads, one for each connection. Imports the sql
 * and engine modules, and reaches a node or a recorded cluster through {@link
 * walsim.server.wire.WireHost}.
 */
@NullMarked
package walsim.server.wire;

import org.jspecify.annotations.NullMarked;
