/**
 * Builds and modifies B-trees, with PostgreSQL's version of Lehman and Yao's protocol. A writer
 * that holds a content lock may lock a page to the right or above, but never to the left or below.
 * The metapage is locked last. Each record leaves a tree that readers can use, so a crash can
 * interrupt a split or a deletion; the next writer that encounters it completes it. May import
 * {@code primary.log}, {@code engine} and {@code wal}.
 */
@NullMarked
package walsim.primary.btree;

import org.jspecify.annotations.NullMarked;
