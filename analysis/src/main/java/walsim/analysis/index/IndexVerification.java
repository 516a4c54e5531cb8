package walsim.analysis.index;

import java.util.List;

/**
 * The result of {@link IndexVerifier}.
 *
 * @param indexCount the number of B-trees whose structure was checked
 * @param pageCount the number of their pages that were read
 * @param unchecked the indexes that were checked in part, or not at all
 */
public record IndexVerification(
    int indexCount, long pageCount, List<IndexProblem> problems, List<UncheckedIndex> unchecked) {}
