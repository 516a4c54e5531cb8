/**
 * B-tree traversal, heap visibility, and index scans in both directions. A reader locks one page at
 * a time, and recovers from any split or deletion between two pages. Imports neither sessions,
 * heavyweight locks nor the catalog.
 */
@NullMarked
package walsim.engine.scan;

import org.jspecify.annotations.NullMarked;
