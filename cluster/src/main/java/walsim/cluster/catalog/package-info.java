/**
 * Reads PostgreSQL's system catalog from replayed pages: databases, relations, columns, types,
 * indexes and TOAST values. Imports {@code standby} and lower modules.
 */
@NullMarked
package walsim.cluster.catalog;

import org.jspecify.annotations.NullMarked;
