/**
 * Decides whether backups restore, by restoring each in memory. Imports the packages {@code
 * backup}, {@code catalog}, {@code index} and {@code replay} of {@code analysis}, and lower
 * modules.
 */
@NullMarked
package walsim.analysis.verify;

import org.jspecify.annotations.NullMarked;
