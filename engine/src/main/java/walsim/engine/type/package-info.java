/**
 * PostgreSQL's data types: their stored bytes, text output, text input and B-tree order. Types and
 * values are immutable, and safe to share between threads. May import {@code wal} and {@code
 * engine.error}.
 */
@NullMarked
package walsim.engine.type;

import org.jspecify.annotations.NullMarked;
