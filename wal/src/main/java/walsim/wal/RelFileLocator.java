package walsim.wal;

import org.jspecify.annotations.Nullable;

/** Identifies a relation's files. Shared relations have database 0. */
public record RelFileLocator(int tablespace, int database, int relation) {
  public static final int DEFAULT_TABLESPACE = 1663;
  public static final int GLOBAL_TABLESPACE = 1664;

  public static RelFileLocator read(ByteReader in) {
    return new RelFileLocator(in.readInt32(), in.readInt32(), in.readInt32());
  }

  public ByteWriter write(ByteWriter out) {
    return out.writeInt32(tablespace).writeInt32(database).writeInt32(relation);
  }

  /** The path of a fork's first file below the data directory, such as {@code base/5/16384}. */
  public String getPath(ForkNumber fork) {
    return getPath(fork, PostgresVersion.NATIVE);
  }

  /**
   * Returns the path for {@code version}, since each version has its own subdirectory in a
   * tablespace.
   */
  public String getPath(ForkNumber fork, PostgresVersion version) {
    String file = Integer.toUnsignedString(relation) + fork.getFileSuffix();
    return tablespace == GLOBAL_TABLESPACE
        ? "global/" + file
        : getDatabaseDirectory(tablespace, database, version) + "/" + file;
  }

  /** The directory of a database's relations in a tablespace. */
  public static String getDatabaseDirectory(int tablespace, int database, PostgresVersion version) {
    String root =
        tablespace == DEFAULT_TABLESPACE
            ? "base/"
            : "pg_tblspc/"
                + Integer.toUnsignedString(tablespace)
                + "/"
                + getTablespaceDirectoryName(version)
                + "/";
    return root + Integer.toUnsignedString(database);
  }

  /** The directory that a version keeps in each tablespace, such as {@code PG_15_202209061}. */
  public static String getTablespaceDirectoryName(PostgresVersion version) {
    return "PG_" + version.major() + "_" + version.catalogVersion();
  }

  // The generated equals and hashCode would add method handle bootstrapping to each command's
  // start-up.
  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof RelFileLocator that
            && hasOids(that.tablespace, that.database, that.relation));
  }

  @Override
  public int hashCode() {
    return relation * 31 + database;
  }

  boolean hasOids(int tablespace, int database, int relation) {
    return this.relation == relation && this.database == database && this.tablespace == tablespace;
  }

  /** Such as {@code 1663/5/16384}. */
  @Override
  public String toString() {
    return Integer.toUnsignedString(tablespace)
        + "/"
        + Integer.toUnsignedString(database)
        + "/"
        + Integer.toUnsignedString(relation);
  }
}
