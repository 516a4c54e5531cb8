package walsim.engine.scan;

/** One version of a row of a key-value table, and its TID. */
public record Row(long id, long value, long tid) {}
