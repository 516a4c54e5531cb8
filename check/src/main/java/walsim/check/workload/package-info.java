/**
 * Seeded clients that generate load on a primary and record their writes in the client log. Only
 * one client inserts into or deletes from each table, and additions commute, so the log's order
 * determines every query result. May import the client log, logical and the modules below it.
 */
@NullMarked
package walsim.check.workload;

import org.jspecify.annotations.NullMarked;
