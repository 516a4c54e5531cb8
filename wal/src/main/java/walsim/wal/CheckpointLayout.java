package walsim.wal;

/**
 * The size of PostgreSQL's CheckPoint struct, and the byte offsets of its fields that differ
 * between versions. A field that a version lacks has the offset {@link #ABSENT}.
 *
 * @param nextXidOffset the next OID, multixact id and multixact offset follow it
 * @param oldestXidOffset the oldest xid's database, the oldest multixact and its database follow
 * @param timeOffset the two commit timestamp xids and the oldest running xid follow it
 */
public record CheckpointLayout(
    int size,
    int walLevelOffset,
    int logicalDecodingOffset,
    int nextXidOffset,
    int oldestXidOffset,
    int timeOffset) {
  public static final int ABSENT = -1;
}
