/**
 * Generates scripts that cover walsim's SQL from a grammar, whose rules are the resources of this
 * package. A script has the same outcome in every run on a real server.
 *
 * <p>It knows no scenario or node, and imports only {@code walsim.wal}.
 */
@NullMarked
package walsim.generate.sql;

import org.jspecify.annotations.NullMarked;
