/**
 * The system views, the administration functions, and the statements that read and change settings.
 * {@link walsim.sql.system.SystemCatalog} adds them to the executor. May import {@code sql}, {@code
 * sql.executor} and the modules below.
 */
@NullMarked
package walsim.sql.system;

import org.jspecify.annotations.NullMarked;
