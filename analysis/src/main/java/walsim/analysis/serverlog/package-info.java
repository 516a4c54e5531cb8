/**
 * Reads PostgreSQL's server log as a stream of entries: stderr, syslog, csvlog and jsonlog. Imports
 * {@code wal}.
 */
@NullMarked
package walsim.analysis.serverlog;

import org.jspecify.annotations.NullMarked;
