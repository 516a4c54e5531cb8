/**
 * Resolves the names and types of parsed expressions by PostgreSQL's rules, and evaluates them. May
 * import the parse trees and {@code engine}.
 */
@NullMarked
package walsim.sql.expression;

import org.jspecify.annotations.NullMarked;
