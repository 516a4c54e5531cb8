package walsim.primary.btree;

import org.jspecify.annotations.Nullable;

/**
 * The internal pages that a descent visited, lowest first. Each is only the starting point of a
 * search, because it may have split since.
 */
record BtreeStack(int block, @Nullable BtreeStack parentStack) {}
