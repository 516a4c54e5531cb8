/**
 * Types that the analyses of recorded WAL share. No package under {@code analysis} imports {@code
 * scenario}, {@code sim}, {@code explore} or {@code report}.
 */
@NullMarked
package walsim.analysis;

import org.jspecify.annotations.NullMarked;
