/**
 * Parses built-in and user scenarios from YAML. Rejects every error that can be detected before a
 * run, with file, line and cause. May import {@code walsim.scenario} and what that may import.
 */
@NullMarked
package walsim.scenario.file;

import org.jspecify.annotations.NullMarked;
