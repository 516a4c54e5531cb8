/**
 * JSON serialization of result records, and escaping of users' text for a terminal. Imports only
 * {@code wal}.
 */
@NullMarked
package walsim.server.output;

import org.jspecify.annotations.NullMarked;
