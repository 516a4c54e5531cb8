/** Reads and writes the data formats of COPY. May import the parse trees and {@code engine}. */
@NullMarked
package walsim.sql.copy;

import org.jspecify.annotations.NullMarked;
