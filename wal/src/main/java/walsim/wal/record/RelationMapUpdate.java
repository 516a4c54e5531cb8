package walsim.wal.record;

import walsim.wal.ByteReader;
import walsim.wal.PostgresVersion;
import walsim.wal.RelFileLocator;
import walsim.wal.WalRecord;

/** The new contents of a {@code pg_filenode.map}. The shared map has database 0. */
public record RelationMapUpdate(int database, int tablespace, byte[] contents) {
  public static final String FILE_NAME = "pg_filenode.map";

  public static RelationMapUpdate of(WalRecord record) {
    ByteReader in = record.main();
    return new RelationMapUpdate(in.readInt32(), in.readInt32(), in.readBytes(in.readInt32()));
  }

  /** The path of a database's map below the data directory. */
  public static String getPath(int tablespace, int database, PostgresVersion version) {
    return (database == 0
            ? "global"
            : RelFileLocator.getDatabaseDirectory(tablespace, database, version))
        + "/"
        + FILE_NAME;
  }
}
