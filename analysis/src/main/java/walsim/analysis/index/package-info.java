/**
 * The B-trees of a real cluster: their definitions, their verification at the end of a replay, and
 * the readers that scan them during one. Imports the catalog, but not the replay.
 */
@NullMarked
package walsim.analysis.index;

import org.jspecify.annotations.NullMarked;
