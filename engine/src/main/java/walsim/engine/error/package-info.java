/**
 * The errors that a client sees, with PostgreSQL's texts and SQLSTATEs. Imports no other package.
 */
@NullMarked
package walsim.engine.error;

import org.jspecify.annotations.NullMarked;
