/**
 * The results of {@code walsim explore}. The component names of these records are JSON keys. It
 * imports the search, and no report package.
 */
@NullMarked
package walsim.explore.result;

import org.jspecify.annotations.NullMarked;
