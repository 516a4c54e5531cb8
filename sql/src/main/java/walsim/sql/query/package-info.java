/**
 * Plans and runs a SELECT over any {@link walsim.sql.query.QueryCatalog}. May import the parse
 * trees, {@code sql.expression} and {@code engine}.
 */
@NullMarked
package walsim.sql.query;

import org.jspecify.annotations.NullMarked;
