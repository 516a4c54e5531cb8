/**
 * Tables, publications and subscriptions, stored as rows of an ordinary heap relation so that heap
 * redo replicates them. May import the other subpackages of {@code engine}, but not sessions.
 */
@NullMarked
package walsim.engine.catalog;

import org.jspecify.annotations.NullMarked;
